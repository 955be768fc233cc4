"""Soft Q-learning with a table, linear features and a network."""
