"""Reads brokers' CSV exports. Each TOML file here declares one broker's layouts, in the terms of `layouts.py`."""
