"""The changes that `Wiki.apply` takes: one module a family of operations."""
