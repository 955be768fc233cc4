"""The `chaos` study."""
