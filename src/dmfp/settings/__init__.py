"""The schema of the workflow configuration."""
