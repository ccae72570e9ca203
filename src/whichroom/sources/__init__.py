"""Where pictures come from. A moving source starts at `opening.py`, and gives the frames of `frames.py`."""
