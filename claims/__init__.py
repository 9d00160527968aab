"""This package decides who works when, and how that changes.

It knows nothing about HTTP requests, forms or templates.
"""
