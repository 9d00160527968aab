"""This package turns the bytes of a file into sheets of text."""
