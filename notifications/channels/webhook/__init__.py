"""Messages to another program, as the Standard Webhooks specification has them."""
