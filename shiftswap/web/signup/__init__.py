"""This package has the pages for self-scheduling."""
