"""Texts with labelled spans, in the files that people keep them in."""
