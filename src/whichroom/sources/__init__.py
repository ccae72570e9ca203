"""Files, cameras and messages → pictures."""
