"""Readers of labelled pairs, and the metrics that score an aligner on them."""
