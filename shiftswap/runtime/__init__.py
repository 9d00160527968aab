"""Running the product: its data folder, private database, server and health."""
