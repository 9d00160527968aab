"""The ways in. Nothing about the floor is decided here."""
