"""A picture → a result. Start at `engine.py`."""
