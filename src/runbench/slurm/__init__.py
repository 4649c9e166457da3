"""Runs a campaign as SLURM job arrays."""
