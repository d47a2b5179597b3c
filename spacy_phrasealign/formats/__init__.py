"""The files that users bring: documents, raw pairs and labelled texts."""
