"""Natural language inference on this machine, with no torch."""
