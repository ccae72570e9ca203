"""An occupancy grid → rooms and doorways."""
