"""Everything that is particular to a model provider: addresses, prices, requests and errors."""
