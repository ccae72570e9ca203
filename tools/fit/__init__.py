"""Each step has `fit(encoder, sparing)`, which writes one of the encoder's fitted files."""
