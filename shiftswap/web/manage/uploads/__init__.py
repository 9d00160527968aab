"""These pages upload a schedule or a staff list, and preview what it would change."""
