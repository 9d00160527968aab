"""Texts and the durable jobs behind them. Knows phone numbers, not people or shifts."""
