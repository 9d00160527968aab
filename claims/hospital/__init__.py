"""This package connects a hospital's IT systems: directory, tokens, change feed and webhooks."""
