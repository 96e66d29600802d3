"""Limits on the work that filling in one Jinja template may do.

Every loop pass, call and operand is paid for from one budget. What could make much from little is
sized up before it runs, and what is not listed here does not run at all.
"""

import re
from collections.abc import ItemsView, Iterator, KeysView, Mapping, Sequence, Sized, ValuesView
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from jinja2 import nodes
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from promptvet.document.lexical import DIGITS
from promptvet.document.prompt import MAX_PROMPT_CHARACTERS
from promptvet.errors import InputError

MAX_STEPS = 2_000_000
MAX_TOKENS = 50_000
MAX_WIDTH = 10_000
_MAX_JSON_INDENT = 16
_MAX_BITS = 4096
_CHARACTERS_A_STEP = 20
_STEPS_A_COLLECTION = 8
_COMPARISONS_A_STEP = 2_000

FILTERS = frozenset(
    """abs attr batch capitalize center count d default dictsort e escape filesizeformat first
    float forceescape format groupby indent int items join last length list lower map max min reject
    rejectattr replace reverse round safe select selectattr slice sort string sum title tojson trim
    truncate unique upper urlencode wordcount xmlattr""".split()
)
METHODS = frozenset(
    """capitalize casefold center copy count endswith find format format_map get index isalnum
    isalpha isdecimal isdigit islower isnumeric isspace istitle isupper items join keys ljust lower
    lstrip partition removeprefix removesuffix replace rfind rjust rpartition rsplit rstrip split
    splitlines startswith strip swapcase title upper values zfill""".split()
)
# These do not look inside their value.
GLANCES = frozenset("count d default first last length defined undefined none".split())
_PADDING = frozenset("batch center ljust rjust round slice zfill".split())
_PERCENT_WIDTHS = re.compile(r"%(?:%|(?:\([^%]*\))?[-#0 +]*+([\d*]*+)(?:\.([\d*]*+))?)")
_SPEC = re.compile(r"\{[^{}:]*+:([^}]*+)")

TOO_LONG = f"the template makes more than {MAX_PROMPT_CHARACTERS:,} characters"


class WorkLimitError(InputError):
    """A template asks for more work than is allowed."""


@dataclass
class _Budget:
    steps: int = MAX_STEPS


_BUDGET: ContextVar[_Budget] = ContextVar("budget")


@contextmanager
def metered() -> Iterator[None]:
    """Start a budget, unless this is part of filling in another template."""
    token = _BUDGET.set(_BUDGET.get(_Budget()))
    try:
        yield
    finally:
        _BUDGET.reset(token)


def spend(steps: int) -> None:
    budget = _BUDGET.get(_Budget())
    budget.steps -= steps
    if budget.steps < 0:
        raise WorkLimitError(f"the template takes more than {MAX_STEPS:,} steps to fill in")


def weigh(value: object) -> int:
    """Pay for reading a value once, and give about how many characters it prints as."""
    characters, waiting = 0, [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, str):
            characters += len(each)
        elif isinstance(each, int):
            _check_bits(each.bit_length())
            characters += each.bit_length() // 3
        elif isinstance(each, Namespace):
            waiting.append(each._Namespace__attrs)
        elif isinstance(each, list | tuple | range | Mapping | KeysView | ValuesView | ItemsView):
            spend(len(each) + _STEPS_A_COLLECTION)
            characters += len(each)
            waiting += [*each, *each.values()] if isinstance(each, Mapping) else each
        check_size(characters)
    spend(1 + characters // _CHARACTERS_A_STEP)
    return characters


def drained(value: Any) -> Any:
    """A lazy filter's items, each paid for as it is made; any other value as it is."""
    if not isinstance(value, Iterator) or isinstance(value, Sized):
        return value
    items = []
    for item in value:
        weigh(item)
        items.append(item)
    return items


def check_size(characters: int) -> None:
    if characters > MAX_PROMPT_CHARACTERS:
        raise WorkLimitError(TOO_LONG)


def check_width(width: str | int) -> None:
    if len(str(width)) > 20 or abs(int(width)) > MAX_WIDTH:
        raise WorkLimitError(f"the template asks for a width of more than {MAX_WIDTH:,}")


def _check_bits(bits: int) -> None:
    if bits > _MAX_BITS:
        raise WorkLimitError(f"the template makes a number of more than {_MAX_BITS:,} bits")


def check_operator(operator: str, left: Any, right: Any) -> None:
    if operator == "%" and isinstance(left, str):
        _check_percent(left, right)
    elif operator == "**" and isinstance(left, int) and isinstance(right, int):
        _check_bits((abs(left).bit_length() - 1) * right)
    elif operator == "*":
        for items, times in ((left, right), (right, left)):
            if isinstance(items, Sequence) and isinstance(times, int):
                check_size(weigh(items) * times)


def check_call(
    name: str, subject: Any, listed: Sequence[Any], named: Mapping[str, Any], is_method: bool
) -> None:
    """Pay for what a filter or method reads, and refuse it if its result could be too large."""
    # In reverse order of name, `old` comes before `new`.
    arguments = [*listed, *(named[key] for key in sorted(named, reverse=True))]
    size = weigh(subject)
    sizes = [weigh(argument) for argument in arguments]
    longest = max(sizes, default=0)
    numbers = [abs(argument) for argument in arguments if isinstance(argument, int | float)]
    if isinstance(subject, str):
        spend(size * longest // _COMPARISONS_A_STEP)
    if name in _PADDING:
        check_width(int(max(numbers, default=0)))
    elif name == "indent":
        check_size((len(str(subject).splitlines()) + 1) * int(max([longest, *numbers])))
    elif name == "replace" and len(arguments) > 1:
        old, new = map(str, arguments[:2])
        check_size(str(subject).count(old) * (len(new) - len(old)))
    elif name == "join":
        items, gap = (arguments[0], size) if is_method and arguments else (subject, longest)
        check_size(len(items) * gap if isinstance(items, Sized) else 0)
    elif name in ("tojson", "dump") and max([longest, *numbers]) > _MAX_JSON_INDENT:
        raise WorkLimitError(f"the template indents JSON by more than {_MAX_JSON_INDENT}")
    elif name == "sum" and any(isinstance(start, list | tuple) for start in arguments):
        spend(size * size // _COMPARISONS_A_STEP)
    elif name.startswith("format") and is_method:
        _check_braces(subject, longest)
    elif name == "format":
        _check_percent(str(subject), arguments)


def _check_percent(text: str, values: object) -> None:
    widths = [width for field in _PERCENT_WIDTHS.findall(text) for width in field if width]
    if any("*" in width for width in widths):
        raise InputError("a width that is given by a value is not supported")
    _check_fields(text.count("%(") or 1, widths, weigh(values))


def _check_braces(text: str, longest: int) -> None:
    specs = _SPEC.findall(text)
    if any("{" in spec for spec in specs):
        raise InputError("a width that is given by a value is not supported")
    _check_fields(text.count("{"), DIGITS.findall(" ".join(specs)), longest)


def _check_fields(repeats: int, widths: list[str], longest: int) -> None:
    for width in widths:
        check_width(width)
    check_size(sum(map(int, widths)) + repeats * longest // 10)


class Meters(NodeTransformer):
    """Puts the filters `spent`, `weighed` and `applied` into a parsed template."""

    def __init__(self, filters: Mapping[str, object]) -> None:
        self._filters = filters

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, nodes.Include | nodes.Import | nodes.FromImport | nodes.Extends):
            tag = type(node).__name__.lower().replace("fromimport", "import")
            raise InputError(f"`{{% {tag} %}}` is not supported: a template reads no other file")
        repeated = isinstance(node, nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block)
        cost = 1 + sum(1 for _ in node.find_all(nodes.Node)) if repeated else 0
        super().generic_visit(node)
        match node:
            case nodes.Filter():
                return self._applied(node)
            case nodes.For() | nodes.Macro() | nodes.CallBlock() | nodes.Block():
                node.body.insert(0, _spending(cost))
                if isinstance(node, nodes.For) and node.test:
                    node.test = nodes.Or(_spending(cost).node, node.test)
            case nodes.Output() | nodes.Concat():
                node.nodes = [_weighed(each) for each in node.nodes]
            case nodes.BinExpr() if not isinstance(node, nodes.And | nodes.Or):
                node.left, node.right = _weighed(node.left), _weighed(node.right)
                return _weighed(node)
            case nodes.Compare() | nodes.Operand():
                node.expr = _weighed(node.expr)
            case nodes.Test() if node.name not in GLANCES:
                node.node, node.args = _weighed(node.node), [_weighed(each) for each in node.args]
            case nodes.Getitem() if isinstance(node.arg, nodes.Slice):
                return _weighed(node)
            case nodes.Getitem():
                node.arg = _weighed(node.arg)
            case nodes.Pair():
                node.key = _weighed(node.key)
        return node

    def visit_Output(self, node: nodes.Output) -> list[nodes.Node]:
        # Fixed text is paid for apart, since it must not be printed as a value is.
        fixed = sum(len(each.data) for each in node.nodes if isinstance(each, nodes.TemplateData))
        return [_spending(fixed // _CHARACTERS_A_STEP), self.generic_visit(node)]

    def _applied(self, node: nodes.Filter) -> nodes.Filter:
        if node.name not in self._filters:
            raise InputError(f"the filter `{node.name}` is not supported")
        node.args, node.name = [nodes.Const(node.name), *node.args], "applied"
        return node


def _weighed(node: nodes.Expr) -> nodes.Expr:
    if isinstance(node, nodes.TemplateData):
        return node
    return nodes.Filter(node, "weighed", [], [], None, None, lineno=node.lineno)


def _spending(steps: int) -> nodes.ExprStmt:
    spent = nodes.Filter(nodes.Const(steps), "spent", [], [], None, None, lineno=1)
    return nodes.ExprStmt(spent, lineno=1)
