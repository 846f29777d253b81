"""Answers common questions with no model, by matching their words to tools."""
