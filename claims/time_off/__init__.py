"""This package handles requests for time off."""
