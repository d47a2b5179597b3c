"""From scores to aligned nodes: arrays in, index pairs out. No torch, no spaCy."""
