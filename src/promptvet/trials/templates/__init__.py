"""Filling in a prompt's placeholders, as the program that owns its format does."""
