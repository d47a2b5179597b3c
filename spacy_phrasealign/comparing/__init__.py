"""What both aligners share: the order of a pair, its blocks, and their assembly."""
