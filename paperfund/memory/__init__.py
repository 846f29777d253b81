"""Recall from Qdrant. The index is made from the record, and may be deleted at any time."""
