"""The one place that decides which sentences of two texts correspond."""
