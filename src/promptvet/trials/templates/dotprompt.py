"""Dotprompt's messages, as the `dotprompt` package renders them."""

from promptvet.trials.templates.plain import Template


class DotpromptTemplate(Template):
    """A Handlebars template whose helpers mark its turns."""
