"""How `accuracy` chooses its runs: evidence for the reference, each engine's setting, and the deciding repeats."""
