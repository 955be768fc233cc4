"""The table that gathers the claims of all studies."""
