"""This channel sends texts through Twilio, or prints them to the console."""
