"""The record, in SQLite. This is the only SQL, and it owns every transaction."""
