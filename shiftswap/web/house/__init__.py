"""The whole hospital at once, for those with access to every unit."""
