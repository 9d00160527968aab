"""The scheduling rules are plain Python. They take facts and return a verdict with reasons."""
