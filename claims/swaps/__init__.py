"""This package handles postings, claims, trades and approvals, with their texts and timers."""
