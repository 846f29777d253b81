"""A person's own money: portfolios, property and planning."""
