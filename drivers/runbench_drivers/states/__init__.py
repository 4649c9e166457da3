"""What the drivers share that hold a state or a tensor network, and not a sum of strings."""
