"""The `deep_sea` study."""
