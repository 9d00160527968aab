"""This package handles changes to a person that affect their shifts or their offers."""
