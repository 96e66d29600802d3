"""From a prompt and a case to the request that a model is sent."""

from collections.abc import Sequence

from promptvet.errors import InputError
from promptvet.models.protocol import Request
from promptvet.trials.cases import Case
from promptvet.trials.templates.base import SendAs as SendAs
from promptvet.trials.templates.base import Template
from promptvet.trials.templates.jinja_limits import WorkLimitError


def build_request(template: Template, case: Case, send_as: SendAs | None = None) -> Request:
    return template.request(case, send_as)


def build_requests(
    template: Template, cases: Sequence[Case], send_as: SendAs | None = None
) -> list[Request]:
    """A request for each case, or an InputError that names the first case that cannot be sent."""
    requests, faults = [], []
    for number, case in enumerate(cases):
        try:
            requests.append(build_request(template, case, send_as))
        except WorkLimitError as error:
            # Each further case would take as long to refuse.
            path = template.prompt.source.path
            raise InputError(f"{case_name(case, number)}: {error.cause}", path) from None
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
    return template.needed(send_as)
