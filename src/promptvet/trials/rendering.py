"""From a prompt and a case to the request that a model is sent."""

from collections.abc import Sequence
from typing import Literal

from promptvet.errors import InputError
from promptvet.models.protocol import Request, Turn
from promptvet.trials.cases import ABOUT_THE_CASE, INPUT, Case
from promptvet.trials.templates.plain import Draft, Template
from promptvet.trials.values import as_text

SendAs = Literal["system", "user"]


def build_request(template: Template, case: Case, send_as: SendAs | None = None) -> Request:
    """Declared roles are kept. `send_as` is the role of a prompt that declares none."""
    prompt = template.prompt
    if "_conversation" in template.names:
        raise InputError("`_conversation` is a multi-turn simulation, which is not supported")
    roles = [turn.role for turn in prompt.messages]
    if prompt.format in ("json", "jsonl", "yaml", "github") and any(roles) and None in roles:
        raise InputError(f"turn {roles.index(None) + 1}'s role is not system, user or assistant")
    values = template.bind(case.values)
    drafts = template.fill(values, case.history)
    history = () if template.places_history else case.history
    message = None
    # promptfoo sends the prompt alone, whatever a test's other variables are called.
    if not prompt.reading.promptfoo and prompt.format != "promptfoo":
        _check_use(template, case)
        if INPUT in values and not template.takes_input:
            message = as_text(values[INPUT]) or None
    turns = _with_roles(drafts, message, history, send_as)
    if not any(turn.text.strip() for turn in turns):
        raise InputError("the prompt is empty once it is filled in")
    turns[-1] = Turn(turns[-1].role, case.prefix + turns[-1].text + case.suffix)
    return Request(
        tuple(turns),
        prompt.parameters,
        prompt.tools,
        prompt.response_format,
        prompt.response_schema,
    )


def build_requests(
    template: Template, cases: Sequence[Case], send_as: SendAs | None = None
) -> list[Request]:
    """A request for each case, or an InputError that names the first case that cannot be sent."""
    requests, faults = [], []
    for number, case in enumerate(cases):
        try:
            requests.append(build_request(template, case, send_as))
        except InputError as error:
            faults.append((case_name(case, number), error.cause))
    if not faults:
        return requests
    name, cause = faults[0]
    if others := sum(cause == other for _, other in faults[1:]):
        name += f" and {others:,} more"
    raise InputError(f"{name}: {cause}", template.prompt.source.path)


def case_name(case: Case, number: int) -> str:
    return f"case {number + 1} ({case.name})" if case.name else f"case {number + 1}"


def needed_variables(template: Template, send_as: SendAs | None = None) -> list[str]:
    """What a case must give. A prompt that needs nothing can be run as it is."""
    prompt = template.prompt
    names = sorted(template.required - {"history", "chat_history"})
    if roles := {turn.role for turn in prompt.messages} - {None}:
        awaits_message = "user" not in roles and not names
    else:
        awaits_message = send_as == "system" or (prompt.standing and not send_as and not names)
    return [*names, INPUT] if awaits_message and not template.takes_input else names


def _check_use(template: Template, case: Case) -> None:
    if case.values.get("history") and not case.history and not template.places_history:
        raise InputError("`history` must be a list of {role, content}")
    columns = case.values.keys() - ABOUT_THE_CASE
    used = template.required or template.names & template.bind(case.values).keys()
    if columns and not used and INPUT not in columns and not case.history:
        names = ", ".join(f"`{name}`" for name in sorted(columns))
        raise InputError(
            f"the prompt has no placeholder for {names}; call the user's message `{INPUT}`"
        )


def _with_roles(
    drafts: list[Draft], message: str | None, history: Sequence[Turn], send_as: SendAs | None
) -> list[Turn]:
    answered = message is not None or (bool(history) and history[-1].role == "user")
    if any(role for role, _ in drafts):
        send_as = "user"
    elif send_as == "system" and not answered:
        raise InputError(f"a system prompt needs the user's message: give the case an `{INPUT}`")
    elif send_as == "user" and message is not None:
        drafts, message = [(None, f"{drafts[0][1].rstrip()}\n\n{message}")], None
    default: SendAs = send_as or ("system" if answered else "user")
    turns = [Turn(role or default, text if role else text.strip()) for role, text in drafts]
    if message is not None:
        return [*turns, *history, Turn("user", message)]
    if turns and turns[-1].role == "user":
        return [*turns[:-1], *history, turns[-1]]
    return [*turns, *history]
