"""The `river_swim` study."""
