"""The roles of the daily meeting: their prompts, their reply schemas, and the review of every text."""
