"""Measures real processes against the product's targets. docs/performance.md has the method."""
