"""Reading a sheet by its layout. Nothing is guessed here."""
