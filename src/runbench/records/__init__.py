"""The record format, and how records are stored and read."""
