"""This package reads what a cell says: its dates, times, codes and formatting."""
