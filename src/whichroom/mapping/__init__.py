"""Which room is where."""
