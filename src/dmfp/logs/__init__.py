"""All that is about a user's log: reading, belief, checks, advice, scoring and report."""
