"""A Word file with tracked changes."""
