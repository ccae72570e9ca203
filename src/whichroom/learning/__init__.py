"""Measure, teach, clean and fine-tune, from folders of labelled photos."""
