"""This package has the Settings page, and the form for each of its sections."""
