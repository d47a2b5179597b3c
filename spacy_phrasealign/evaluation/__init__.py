"""Metrics: counts for each pair or sentence, aggregated later."""
