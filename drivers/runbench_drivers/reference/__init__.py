"""Exact references, which run in a worker like any point."""
