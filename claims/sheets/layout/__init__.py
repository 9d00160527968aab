"""This package guesses, corrects and saves what each row and column of a sheet is."""
