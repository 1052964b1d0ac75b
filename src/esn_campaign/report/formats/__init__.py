"""Each module writes a document in one format."""
