"""The steps that lead to Figures 1 and 2, one module per rule."""
