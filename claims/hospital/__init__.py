"""What a hospital's IT department connects: its directory, tokens, the change feed and webhooks."""
