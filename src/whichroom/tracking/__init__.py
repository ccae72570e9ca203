"""Results over time: the current room, the stays, the map."""
