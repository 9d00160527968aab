"""A charge nurse uses this package to pick a crew's charge nurse, and to adjust its need."""
