"""From market data to the facts in a day's briefing."""
