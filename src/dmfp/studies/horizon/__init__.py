"""The `horizon` study."""
