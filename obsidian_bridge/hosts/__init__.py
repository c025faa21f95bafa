"""The programs that run an agent: their settings, and their hooks."""
