"""Units, people, the history, and the frame around each change."""
