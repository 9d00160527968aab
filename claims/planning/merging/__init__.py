"""This package compares a draft with the current schedule. It never writes to the database."""
