"""DMFP and the paper's expansions for the values of a given policy."""
