"""The two aligners, their decoders, and the assembly that both use."""
