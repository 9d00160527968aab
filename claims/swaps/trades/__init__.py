"""This package lets two nurses exchange shifts."""
