"""A posting's life, from the post to the confirmation."""
