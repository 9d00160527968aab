"""From bytes to the lines of a table. No database."""
