"""A picture → what the encoder saw of it, upright and at its best."""
