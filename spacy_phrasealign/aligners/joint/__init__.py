"""The ILP aligner: its features, its perceptron, and their decoding into edits."""
