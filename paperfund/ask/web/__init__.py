"""The agent over HTTP, and its chat page."""
