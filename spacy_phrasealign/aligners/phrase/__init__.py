"""The tree aligner: its Thinc models, what they learn, and their decoding into pairs."""
