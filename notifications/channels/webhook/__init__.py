"""This channel sends messages to other programs, following the Standard Webhooks specification."""
