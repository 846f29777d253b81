"""The questions suite: a made-up world, questions on it, and a score for the path and for the answer."""
