"""The demo is a made-up hospital with on-screen phones. Only `shiftswap demo` installs this app."""
