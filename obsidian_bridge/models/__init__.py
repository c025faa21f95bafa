"""Finds, downloads and runs models."""
