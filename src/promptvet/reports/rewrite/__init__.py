"""The reports of `rewrite`, one module a format."""
