"""One module per study, named like it, each with a `Settings` class."""
