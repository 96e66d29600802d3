"""Results as people and programs read them: a package for each command, and what they share."""
