"""A portfolio kept in a running Ghostfolio."""
