"""What happens to a text after it is written: its check as it leaves, and following up a loss."""
