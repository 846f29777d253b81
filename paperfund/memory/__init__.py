"""Search over past decisions and notes, in Qdrant. The index can be deleted, since it is rebuilt from the record."""
