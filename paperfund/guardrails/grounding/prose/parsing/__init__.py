"""From plain text to the claims that it makes."""
