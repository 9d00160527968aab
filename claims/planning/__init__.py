"""This package merges a draft with the current schedule, previews the result and publishes it."""
