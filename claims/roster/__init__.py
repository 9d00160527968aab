"""Shifts and their parts, leave, wishes, and a unit's rules and needs."""
