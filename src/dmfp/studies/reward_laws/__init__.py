"""DMFP when the mean rewards are not Gaussian."""
