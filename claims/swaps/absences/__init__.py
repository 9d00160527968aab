"""This package takes people off shifts that they cannot work."""
