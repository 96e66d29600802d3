"""The reports of `check`, one module a format."""
