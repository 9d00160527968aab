"""What one nurse sees: cards for postings, their own shifts, and their calendar."""
