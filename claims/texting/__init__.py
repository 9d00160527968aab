"""This package checks each text just before it is sent, and follows up on texts that are lost."""
