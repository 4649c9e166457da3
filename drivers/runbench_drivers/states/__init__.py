"""What the drivers share that evolve the state, and not the observable."""
