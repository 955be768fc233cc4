"""Learning from samples, and agents that explore."""
