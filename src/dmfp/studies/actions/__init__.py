"""The `actions` study."""
