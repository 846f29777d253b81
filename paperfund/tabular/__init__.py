"""Reads a user's file as text, and a table as typed rows."""
