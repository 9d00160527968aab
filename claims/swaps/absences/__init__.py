"""This package handles people who cannot work a shift, or cannot be on time for it."""
