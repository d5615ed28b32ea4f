"""Paths and the one queue of events, on which all three compiled systems run."""
