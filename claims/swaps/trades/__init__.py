"""Two nurses exchanging shifts."""
