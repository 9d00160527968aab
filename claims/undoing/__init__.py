"""This package undoes a change, from what its events stored of how things stood before."""
