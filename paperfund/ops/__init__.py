"""Setting up and keeping a fund."""
