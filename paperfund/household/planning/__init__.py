"""Exact calculators for life decisions, in US dollars. Each is a pure function, a command and a tool."""
