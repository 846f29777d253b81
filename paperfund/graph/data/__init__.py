"""How market data gets from a source into a run."""
