"""Whether a log is Markov, as far as its rows can show."""
