"""This package has units, people, the history, and the transaction around each change."""
