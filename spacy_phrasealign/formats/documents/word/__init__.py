"""Word files. What is not known to be layout is either read or fingerprinted."""
