"""Where in one reply a constraint's part is. A name that the prompt leaves open may be found."""

from msgspec.structs import replace

from promptvet.constraints.extract.parts import FINDABLE, IT, inside
from promptvet.constraints.model import REPLY, Constraint, Scope
from promptvet.constraints.replies import Passage
from promptvet.constraints.replies.labels import plain_name


def locate(constraint: Constraint, reply: Passage) -> list[Scope]:
    """Each reasonable way to find its part; none while it is in doubt."""
    if constraint.certain:
        return [_findable(constraint.scope)]
    named = [doubt.part for doubt in constraint.doubts if doubt.part]
    if len(named) < len(constraint.doubts):
        return []
    scope, requirement = constraint.scope, constraint.requirement
    # "The amount has a $ sign; write Unknown if there is none".
    if not requirement.restricts and any(c.restrictions for c in constraint.sentence.clauses):
        return []
    for part in reversed(named):
        scope = scope if part == IT else inside(scope, part)
    # "Summary: one line" under "Use this format" needs no more than its own label.
    if scope.whole:
        return []
    # The label is no part of its value, and data has no layout.
    is_label = any(
        plain_name(scope.name or scope.part) in plain_name(text) for text in requirement.literals
    )
    if is_label or requirement.kind == "section" or (requirement.markup and reply.data is not None):
        return []
    # A value may end with its label's line, or run on to the next label.
    found = (_by_name(scope, reply, sort) for sort in ("field", "section"))
    return [each for each in found if each]


def _findable(scope: Scope) -> Scope:
    """Each turn is a reply, and each of several things that are asked for is an item."""
    if scope.part == "turn":
        return REPLY
    if scope == Scope("subject"):
        return Scope("field", name="subject")
    is_listed = scope.part not in FINDABLE or (scope.part, scope.which) == ("title", "each")
    return replace(scope, part="item") if is_listed and not scope.whole else scope


def _by_name(scope: Scope, reply: Passage, sort: str) -> Scope | None:
    """The scope, with each of its nouns as a key, tag, heading or label that the reply has."""
    within = _by_name(scope.within, reply, sort) if scope.within else None
    if scope.within and not within:
        return None
    name = scope.name or scope.part.removesuffix(" part").removesuffix(" line")
    if isinstance(scope.which, int) and scope.part not in FINDABLE:
        name = f"{name} {scope.which}"
    ways = [Scope(sort, name=name, within=within)]
    if scope.which == "each":
        plural = f"{name[:-1]}ies" if name.endswith("y") else f"{name}s"
        ways.append(Scope("item", "each", within=Scope(sort, name=plural, within=within)))
    if scope.part in FINDABLE and not scope.name:
        ways = [replace(scope, within=within)]
    elif scope.part in ("body", "email body", "table"):
        ways.append(Scope(scope.part.split()[-1], scope.which, within=within))
    found = next((way for way in ways if any(part.text for part in reply.parts(way))), None)
    # "Each tag" is not the whole of a list.
    is_list = found and scope.which == "each" and any(p.data for p in reply.parts(found))
    return replace(found, part="field", which="each") if found and found.name and is_list else found
