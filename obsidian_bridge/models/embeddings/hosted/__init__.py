"""Embedding services that are reached over HTTP."""
