"""A person's portfolio: from files, from Ghostfolio, or the fund's own book."""
