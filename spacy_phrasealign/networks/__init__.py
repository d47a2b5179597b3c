"""The encoder, the parser and the scorers."""
