"""The reports of `audit`, one module a format."""
