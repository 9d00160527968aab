"""This package computes views and reports from the schedule.

Only to_enter.py writes anything, to check off a shift as entered.
"""
