"""This package turns the bytes of a file into the lines of a table, without the database."""
