"""Frames over time → the current room, and the stays. Start at `tracker.py`."""
