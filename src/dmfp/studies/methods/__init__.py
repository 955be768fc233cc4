"""The `methods` study."""
