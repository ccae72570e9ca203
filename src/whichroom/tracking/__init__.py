"""Results over time: the current room, and the stays."""
