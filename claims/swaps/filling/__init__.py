"""This package fills open shifts with offers, bids and incentives, and records who was asked."""
