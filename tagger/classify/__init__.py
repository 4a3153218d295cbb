"""One log-linear classifier over hashed features: its scoring and its training."""
