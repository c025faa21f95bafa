"""Files that can be built again, and how they are opened, versioned and thrown away."""
