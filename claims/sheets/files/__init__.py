"""Turning the bytes of a file into sheets of text."""
