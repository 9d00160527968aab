"""Dealing with Twilio as a whole: its pace, its outages, and what it forgets to tell us."""
