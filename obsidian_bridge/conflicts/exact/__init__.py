"""What needs no model: two nearly identical claims that differ in a value or a negation, or in nothing."""
