"""This package is self-scheduling: nurses pick shifts, and a scheduler balances the picks."""
