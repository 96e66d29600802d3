"""Which template fills in a prompt: each format's own, or else the plain one."""

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.trials.templates.plain import Template


def template_of(prompt: Prompt) -> Template:
    """Raises InputError for a prompt that cannot be sent as its format's owner would send it."""
    if prompt.refusals:
        raise InputError("; ".join(prompt.refusals), prompt.source.path)
    return Template(prompt)
