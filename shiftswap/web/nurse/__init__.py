"""This package has the nurse's pages."""
