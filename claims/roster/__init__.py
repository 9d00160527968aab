"""This package stores shifts, time off, availability, and each unit's rules and needs."""
