"""A scheduler's draft in the grid: editing it, showing it and publishing it."""
