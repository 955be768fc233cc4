"""MDPs, beliefs over them, and benchmark environments."""
