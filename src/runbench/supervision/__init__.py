"""Runs a worker in a process of its own, under limits, on this machine's cores."""
