"""The `temperature` study."""
