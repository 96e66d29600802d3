"""What makes a report a single HTML file: the page, its templates and its style sheets."""
