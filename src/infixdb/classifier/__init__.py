"""Learning from a noisy log which cases its process could have produced."""
