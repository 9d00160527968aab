"""This package handles how people sign in and how they are locked out."""
