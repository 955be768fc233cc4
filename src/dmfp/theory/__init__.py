"""Posterior moments without sampling: mean field, closure, cavity, series and bounds."""
