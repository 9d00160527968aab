"""This package has the entry points: pages, texts, APIs and commands. It has no staffing rules."""
