"""The `policy_evaluation` study."""
