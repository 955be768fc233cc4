"""Sweeps: any methods against sampling, over any crossed settings."""
