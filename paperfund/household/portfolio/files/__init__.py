"""A portfolio kept in a Ghostfolio export, or in a CSV file of activities."""
