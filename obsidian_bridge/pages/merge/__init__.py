"""Three-way merge of a page."""
