"""This package has the scheduler's pages."""
