"""The files that a map is saved as. docs/reference.md describes them."""
