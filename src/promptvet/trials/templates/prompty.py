"""Prompty's messages, as the `prompty` package renders them."""

from promptvet.trials.templates.plain import Template


class PromptyTemplate(Template):
    """A Jinja or mustache template that is divided into turns once it is filled in."""
