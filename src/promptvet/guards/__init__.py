"""What must be shown before a prompt's text is moved, repeated, reworded or added to."""
