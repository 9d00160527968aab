"""What Twilio sends in, and what people can do by text."""
