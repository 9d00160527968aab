"""The ways out. It knows addresses, not people or shifts."""
