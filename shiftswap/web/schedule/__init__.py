"""The unit's grid: everyone reads it, and a scheduler edits a draft in it."""
