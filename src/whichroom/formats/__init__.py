"""Files that whichroom stores or takes in, other than pictures and maps."""
