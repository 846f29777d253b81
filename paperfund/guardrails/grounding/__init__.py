"""Grounding: checks a text against the facts before anyone reads it or trades on it."""
