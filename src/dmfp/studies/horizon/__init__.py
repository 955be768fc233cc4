"""What long horizons do to the variance and the tails of Q."""
