"""Floats and low census."""
