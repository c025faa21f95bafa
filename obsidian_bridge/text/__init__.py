"""Dates, sentences, scripts, words and redaction. Pure: no I/O and no clock."""
