"""This package deals with Twilio as a whole: its rate limit, outages and missing callbacks."""
