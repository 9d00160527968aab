"""This package computes views and reports from the schedule.

Only two modules write anything: to_enter.py checks off a shift, and gaps.py posts a gap.
"""
