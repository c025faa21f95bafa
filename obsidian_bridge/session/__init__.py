"""An open vault: its parts, lookup, and what surrounds a call."""
