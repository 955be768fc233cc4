"""The `dependence` study."""
