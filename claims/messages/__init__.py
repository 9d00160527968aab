"""A charge nurse sends a message to staff, who acknowledge it. There are no replies or threads."""
