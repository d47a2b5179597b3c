"""Files of raw text pairs, read as a stream however people saved them. No spaCy."""
