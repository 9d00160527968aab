"""A made-up floor with on-screen phones. Only `shiftswap demo` installs this app."""
