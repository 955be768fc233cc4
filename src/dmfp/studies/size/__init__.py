"""The `size` study."""
