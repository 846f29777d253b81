"""The one door to language models: routing, retries, reply schemas and the budget. Knows no finance."""
