"""What is worked out from the schedule. Nothing here writes."""
