"""The `exploration` study."""
