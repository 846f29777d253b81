"""The agent's tools. Each gives facts with their source and date, or a clear error."""
