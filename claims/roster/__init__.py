"""Shifts, their parts, and leave."""
