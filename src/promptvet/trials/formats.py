"""Which template fills in a prompt: each format's own, or else the plain one."""

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.trials.promptfoo.template import PromptfooTemplate
from promptvet.trials.templates.base import Template
from promptvet.trials.templates.commands import (
    CommandTemplate,
    PromptFileTemplate,
    check_numbering,
    is_prompt_file,
)
from promptvet.trials.templates.data_template import DataTemplate
from promptvet.trials.templates.dotprompt import DotpromptTemplate
from promptvet.trials.templates.github_models import GitHubTemplate
from promptvet.trials.templates.langchain import LangChainTemplate
from promptvet.trials.templates.plain import PlainTemplate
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
    check_numbering(prompt)
    # `--syntax` overrides a format's own way of filling in.
    match prompt.format, prompt.syntax:
        case "dotprompt", _:
            return DotpromptTemplate(prompt)
        case "prompty", _:
            return PromptyTemplate(prompt)
        case _ if prompt.template:
            return DataTemplate(prompt)
        case "github", "handlebars":
            return GitHubTemplate(prompt)
        case "langchain", syntax if prompt.layout or syntax in ("python", "jinja", "handlebars"):
            return LangChainTemplate(prompt)
        case "skill" | "command", "dollar":
            return PromptFileTemplate(prompt) if is_prompt_file(prompt) else CommandTemplate(prompt)
    return PlainTemplate(prompt)
