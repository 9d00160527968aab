"""This package has the charge nurse's pages."""
