"""Files that say where a recording's camera was."""
