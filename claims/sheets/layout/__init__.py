"""What each row and column of a sheet is: guessed, corrected, and saved for the next file."""
