"""These pages cover the whole hospital, for people with access to every unit."""
