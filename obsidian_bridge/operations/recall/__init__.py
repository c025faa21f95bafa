"""Recall: the claims and passages that bear on a question, as cited text."""
