"""Evidence: claims in a tiny language, which code parses, tests and prints."""
