"""From word vectors, or words, to labelled brackets."""
