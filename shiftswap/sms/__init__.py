"""This package handles Twilio's callbacks and the commands that people send by text."""
