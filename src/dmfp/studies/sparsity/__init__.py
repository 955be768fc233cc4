"""The `sparsity` study."""
