"""Plain Python: facts in, a verdict and its reasons out."""
