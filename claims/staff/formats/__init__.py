"""These plain Python modules parse and format times, names, phone numbers and amounts."""
