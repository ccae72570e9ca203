"""From vectors to a calibrated result, in NumPy."""
