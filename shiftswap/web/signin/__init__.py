"""Signing in, by code or by link."""
