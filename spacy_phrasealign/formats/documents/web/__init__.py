"""What a browser does to a page before it shows it, for html.py."""
