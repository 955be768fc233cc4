"""The Boltzmann policy of known MDPs, from cold to hot."""
