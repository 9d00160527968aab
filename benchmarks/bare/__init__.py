"""The real site plus one view that does the least that a signed-in write can: the yardstick.

Another empties the caches.
"""
