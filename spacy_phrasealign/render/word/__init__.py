"""What a Word file shows of an alignment. `formats.tracked` makes the file of it."""
