"""Rooms along a path, where there is no grid. The path is the only floor that is known to be free."""
