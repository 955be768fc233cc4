"""The error bars of a log.

A policy's value is its value in the plug-in model, plus the error of each pair's mean return times
the time that the policy spends in that pair. docs/calibration.md derives the rest from this.
"""
