"""The `files` source: market data from a folder that the user fills."""
