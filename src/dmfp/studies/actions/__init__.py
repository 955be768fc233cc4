"""The approximations and bounds of the expected maximum, against the number of actions."""
