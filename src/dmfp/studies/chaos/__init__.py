"""Whether Q-values become independent and Gaussian, as the paper's section 4 says."""
