"""A text as the later stages see it: its words, blocks, sentences and tree."""
