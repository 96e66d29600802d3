"""The reports of `analyze`, one module a format."""
