"""The `data` study."""
