"""The corpora behind the published figures: readers, splits and metrics."""
