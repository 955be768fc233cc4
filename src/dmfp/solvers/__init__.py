"""Bellman iterates and certified fixed points, for batches of models."""
