"""Reading and showing times, names, phone numbers and amounts. This is plain Python."""
