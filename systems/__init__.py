"""The systems that move a world."""
