"""Views of an alignment."""
