"""Model files: their schemas, and the writer that never loses an earlier file."""
