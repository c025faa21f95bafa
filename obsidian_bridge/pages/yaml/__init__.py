"""Reads YAML, and edits it without disturbing the rest of its text."""
