"""The `advice` study."""
