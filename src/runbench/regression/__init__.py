"""Whether a candidate build is slower, larger or less right than a baseline."""
