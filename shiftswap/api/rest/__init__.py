"""This package is the REST API, which docs/api.md describes."""
