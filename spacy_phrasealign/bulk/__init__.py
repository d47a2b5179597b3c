"""Align a file of pairs: what is written, how a run survives, and where the work is done."""
