"""The steps of a `datasets:` entry."""
