"""Reads a fund's folder: `fund.toml`, `.env` and `prompts/`."""
