"""This package edits, displays and publishes a scheduler's draft in the grid."""
