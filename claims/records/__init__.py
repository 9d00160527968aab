"""What is worked out from the schedule. Only to_enter.py writes, to tick a shift off."""
