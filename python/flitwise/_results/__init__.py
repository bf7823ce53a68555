"""A run's `result`, the layout of its `summary`, and the `metrics` that are read from that."""
