"""Analyse: the work that is done once for each Doc."""
