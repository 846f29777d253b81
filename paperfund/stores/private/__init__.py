"""The tables of a person's own database, `private.db`."""
