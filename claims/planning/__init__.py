"""Merges a roster file with the floor as it stands."""
