"""Claims in the frontmatter and in the claims block, and keeping the two in agreement."""
