"""Texts, through Twilio or to the console."""
