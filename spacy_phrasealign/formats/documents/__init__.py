"""Word, PDF, HTML and Markdown files as text with its blocks, for `phrasealign diff`."""
