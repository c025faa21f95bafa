"""Talks to outside services."""
