"""How people get in, and how they are shut out."""
