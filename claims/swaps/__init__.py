"""Postings, claims, trades and approvals, with their texts and timers."""
