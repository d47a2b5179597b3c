"""PDF: from what is painted on each page, through lines and tables, back to a document."""
