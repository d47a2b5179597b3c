"""Phrase scorers: tensors in, tensors out. No spaCy."""
