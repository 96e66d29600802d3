"""The reports of `evolve`, one module a format."""
