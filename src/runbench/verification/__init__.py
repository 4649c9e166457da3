"""Drivers against exact results and saved baselines."""
