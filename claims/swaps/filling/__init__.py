"""Filling an open shift: offers, their order, bids, incentives, and the record of who was asked."""
