"""Requests for time off."""
