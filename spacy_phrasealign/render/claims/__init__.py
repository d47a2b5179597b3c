"""What `verify` shows: each sentence of a text with its evidence."""
