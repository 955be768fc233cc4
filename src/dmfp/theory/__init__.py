"""Posterior moments without sampling: mean field, closure, series and bounds."""
