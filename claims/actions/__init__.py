"""Every state change. Pages, text replies and commands all call these."""
