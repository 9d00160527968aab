"""Uploading a schedule or a staff list, and previewing what it would change."""
