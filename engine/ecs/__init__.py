"""Entities, their columns, and queries over them."""
