"""Runs points in limited subprocesses and turns what happens into records."""
