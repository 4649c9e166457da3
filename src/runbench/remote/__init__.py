"""Records in an object store, or behind any other fsspec URL."""
