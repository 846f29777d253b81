"""Checks a record: the chain, the replay, timestamps, and the public record in a site."""
