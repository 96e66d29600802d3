"""Which template fills in a prompt: each format's own, or else the plain one."""

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.trials.promptfoo.template import PromptfooTemplate
from promptvet.trials.templates import plain
from promptvet.trials.templates.base import Template
from promptvet.trials.templates.dotprompt import DotpromptTemplate
from promptvet.trials.templates.prompty import PromptyTemplate


def template_of(prompt: Prompt) -> Template:
    """Raises InputError for a prompt that cannot be sent as its format's owner would send it."""
    if prompt.refusals:
        raise InputError("; ".join(prompt.refusals), prompt.source.path)
    try:
        return _template(prompt)
    except InputError as error:
        raise error if error.path else InputError(error.cause, prompt.source.path) from None


def _template(prompt: Prompt) -> Template:
    if prompt.reading.promptfoo or prompt.format == "promptfoo":
        return PromptfooTemplate(prompt)
    if prompt.format == "dotprompt":
        return DotpromptTemplate(prompt)
    if prompt.format == "prompty":
        return PromptyTemplate(prompt)
    return plain.Template(prompt)
