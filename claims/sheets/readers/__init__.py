"""This package reads a sheet by its layout, and guesses nothing."""
