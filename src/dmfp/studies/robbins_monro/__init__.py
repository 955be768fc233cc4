"""Stochastic root finding, with step sizes that meet or break its conditions."""
