"""A prompt's file and a row, made into the request that would be sent."""

from command_line import save

from promptvet.trials.case_rows import case_from_row
from promptvet.trials.formats import template_of
from promptvet.workspace.loading import load


def prompt_in(name, text):
    return load(save(name, text))[0]


def request_for(name, text, row=None, send_as=None):
    return template_of(prompt_in(name, text)).request(case_from_row(row or {}), send_as)


def turns_for(name, text, row=None, send_as=None):
    return [(turn.role, turn.text) for turn in request_for(name, text, row, send_as).messages]


def text_for(name, text, row=None):
    ((role, sent),) = turns_for(name, text, row)
    assert role == "user"
    return sent
