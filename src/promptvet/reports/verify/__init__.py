"""The reports of `verify`, one module a format."""
