"""The `q_learning` study."""
