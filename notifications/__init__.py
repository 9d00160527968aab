"""This app sends messages and runs the job queue. It knows addresses, not people or shifts."""
