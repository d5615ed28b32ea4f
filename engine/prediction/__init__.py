"""Looks ahead by running the world's own system on a scratch copy."""
