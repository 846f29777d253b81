"""One check for each kind of claim in plain text."""
