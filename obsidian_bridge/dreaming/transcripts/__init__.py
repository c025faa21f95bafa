"""Reads what a person and their agent said, from each host's record of it."""
