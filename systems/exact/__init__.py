"""Closed-form paths and exact times of impact."""
