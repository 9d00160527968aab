"""This package edits, displays and publishes a unit's draft in the grid."""
