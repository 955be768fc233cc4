"""The `reward_laws` study."""
