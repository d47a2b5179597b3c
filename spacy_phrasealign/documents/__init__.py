"""Word, PDF, HTML and Markdown files as text of one form, for `phrasealign diff`."""
