"""US federal tax on income and gains."""
