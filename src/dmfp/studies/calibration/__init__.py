"""The `calibration` study."""
