"""The project, and the hospital as it stands: units, people and shifts."""
