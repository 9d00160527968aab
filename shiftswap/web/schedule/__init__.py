"""This package has the unit's schedule grid, which staff read and schedulers edit as a draft."""
