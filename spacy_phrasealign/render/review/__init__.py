"""The list that a reviewer reads, for the terminal, the page and Word alike."""
