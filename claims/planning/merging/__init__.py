"""Comparing a draft with the schedule as it stands. Nothing here writes to the database."""
