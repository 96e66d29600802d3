"""The reports of `test`, one module a format."""
