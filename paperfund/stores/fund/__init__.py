"""The tables of a fund's database, `fund.db`."""
