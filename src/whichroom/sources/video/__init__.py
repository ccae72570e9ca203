"""Videos, folders of frames, and live cameras."""
