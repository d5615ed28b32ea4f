"""Short systems to learn from. Each is in the guide to writing systems, and has a demo."""
