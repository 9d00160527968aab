"""Web push, to the browsers that have subscribed."""
