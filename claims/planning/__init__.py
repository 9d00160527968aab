"""A roster against the floor: merge, plan, publish."""
