"""This package builds what one nurse sees: posting cards, their shifts, and their calendar."""
