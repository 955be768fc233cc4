"""The `soft_uncertainty` study."""
