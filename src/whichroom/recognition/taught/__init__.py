"""Use a model of the user's own rooms. `learning` makes one."""
