"""Objects and doors, and re-ranking scenes by the objects."""
