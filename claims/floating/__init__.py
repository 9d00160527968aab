"""This package floats nurses to other units, and sends them home for low census."""
