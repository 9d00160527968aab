"""The database backend that settings name: Django's own, with one thing made quicker."""
