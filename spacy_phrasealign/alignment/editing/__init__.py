"""From links to the edits that a person would mark."""
