"""From a model's name, or a circuit file, to plain problem data."""
