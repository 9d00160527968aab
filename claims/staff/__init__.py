"""Units, people, who may do what, and the history of what they did."""
