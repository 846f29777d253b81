"""Checks on what a source gives, before it reaches the book."""
