"""Exact results in NumPy, which drivers and truncated runs are judged by."""
