"""From a Doc to one vector a word."""
