"""The `robbins_monro` study."""
