"""Geometry, the broad phase, times of impact, and the rules for pairs of materials."""
