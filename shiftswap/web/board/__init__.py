"""The charge nurse's pages."""
