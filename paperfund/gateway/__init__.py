"""Every call to a language model: routing, retries, reply schemas and the budget. It knows nothing of finance."""
