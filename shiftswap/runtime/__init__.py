"""This package runs the product: its data folder, database, server, backups and health checks."""
