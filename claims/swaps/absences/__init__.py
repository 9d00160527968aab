"""Taking someone off a shift that they cannot work."""
