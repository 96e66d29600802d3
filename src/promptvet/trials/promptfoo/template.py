"""From a prompt of a promptfoo config and a case to the messages that promptfoo sends."""

from promptvet.trials.templates.plain import Template


class PromptfooTemplate(Template):
    pass
