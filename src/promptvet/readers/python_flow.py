"""Where a value goes in a Python module: on as it is, into something else, or out of sight."""

import ast
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from promptvet.readers.python_names import MUTATORS, Function, Names, called, named
from promptvet.readers.python_strings import DEDENTS, STRIPS, fills_a_marker

# The keys of the dictionaries and lists that the value is in, outermost last. None is any key.
Keys = tuple[object, ...]
Step = tuple[ast.AST, Keys]

FILLERS = ("format", "format_map", "format_messages", "format_prompt", "partial")
_COPIES = (*DEDENTS, "str", "list", "tuple", "copy", "deepcopy", "Template")
_KEEPING = (*FILLERS, "copy", "render", "substitute", "safe_substitute", "to_messages")
_READING = ("startswith", "endswith", "count", "find", "index", "encode")
_SHOWING = frozenset("print pprint len debug info warning error exception".split())
_MOST_STEPS = 5_000


@dataclass
class Reach:
    """`changes` extend, cut or embed the value. `ends` take it whole, and are mostly calls."""

    passed: set[ast.AST] = field(default_factory=set)
    changes: list[ast.AST] = field(default_factory=list)
    ends: list[ast.AST] = field(default_factory=list)


def is_template(node: ast.AST) -> bool:
    """Whether this makes one of LangChain's templates."""
    name = called(node) if isinstance(node, ast.Call) else ""
    return name in ("from_template", "from_messages") or name.endswith("PromptTemplate")


def template_text(call: ast.Call) -> ast.expr | None:
    """The argument that is a template's text, or its list of messages."""
    given = named(call)
    return next(iter(call.args), given.get("template") or given.get("messages"))


def line_of(node: ast.AST) -> int:
    return getattr(node, "lineno", 1)


def reach(
    names: Names, start: ast.AST, own: Container[ast.AST] = (), until: Container[ast.AST] = ()
) -> Reach:
    """Follow a value through its `own` expressions and any others, but not beyond `until`."""
    walk = _Walk(names)
    waiting: list[Step] = [(start, ())]
    while waiting:
        node, keys = waiting.pop()
        if node in walk.found.passed or node in until:
            continue
        walk.found.passed.add(node)
        parent = names.parents[node]
        parent = names.parents[parent] if isinstance(parent, ast.keyword) else parent
        waiting += [(parent, ())] if parent in own else walk.onward(node, parent, keys)
        if len(walk.found.passed) + len(waiting) > _MOST_STEPS:
            walk.found.changes.append(node)
            break
    walk.found.changes.sort(key=line_of)
    walk.found.ends.sort(key=line_of)
    return walk.found


class _Walk:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.found = Reach()

    def onward(self, node: ast.AST, parent: ast.AST, keys: Keys) -> Iterator[Step]:
        match parent:
            case ast.Assign(targets=targets):
                for target in targets:
                    yield from self._bound(target, keys)
            case ast.AnnAssign(target=target) | ast.NamedExpr(target=target):
                yield from self._bound(target, keys)
                yield from [(parent, keys)] * isinstance(parent, ast.NamedExpr)
            case ast.For(target=target) | ast.comprehension(target=target) if parent.iter is node:
                yield from self._bound(target, keys[:-1])
            case ast.Return() if isinstance(function := self._names.scope(parent), Function):
                uses = self._names.uses(function)
                self.found.ends += [parent] * (not uses)
                for use in uses:
                    call = self._names.parents[use]
                    yield call if getattr(call, "func", None) is use else use, keys
            case ast.arguments():
                last = [*parent.posonlyargs, *parent.args][-len(parent.defaults) :]
                defaults = [
                    *zip(last, parent.defaults, strict=False),
                    *zip(parent.kwonlyargs, parent.kw_defaults, strict=True),
                ]
                yield from self._bound(next(a for a, given in defaults if given is node), keys)
            case ast.IfExp(test=test) if test is node:
                pass
            case ast.IfExp() | ast.BoolOp() | ast.Await():
                yield parent, keys
            case ast.Dict():
                key = next((key for key, value in named(parent).items() if value is node), None)
                yield parent, (*keys, None if str(key).startswith("**") else key)
            case ast.List() | ast.Tuple() | ast.Set() | ast.ListComp() | ast.GeneratorExp():
                yield parent, (*keys, None)
            case ast.Starred() if keys:
                yield parent, keys[:-1]
            case ast.Subscript(value=value) if value is node:
                yield from self._item(parent, keys)
            case ast.Attribute():
                yield from self._attribute(parent, keys)
            case ast.Call():
                yield from self._argument(node, parent, keys)
            case ast.BinOp(op=ast.Mod(), left=left) if left is node:
                yield parent, keys
            case ast.BinOp(op=ast.Add()) if keys:
                yield parent, keys
            case ast.BinOp(op=ast.BitOr()):
                self.found.ends.append(parent)
            case ast.BinOp() | ast.AugAssign() | ast.FormattedValue() | ast.Starred():
                self._change(parent)
            case ast.Compare() | ast.If() | ast.While() | ast.UnaryOp() | ast.Assert():
                pass
            case _:
                self._end(parent)

    def _bound(self, target: ast.AST, keys: Keys) -> Iterator[Step]:
        if isinstance(target, ast.Tuple | ast.List):
            for each in target.elts:
                yield from self._bound(each, keys[:-1])
        elif isinstance(target, ast.Subscript):
            yield from self._bound(target.value, (*keys, _key(target.slice)))
        elif isinstance(target, ast.Name | ast.Attribute | ast.arg):
            statements = map(self._names.parents.__getitem__, self._names.bindings(target))
            self.found.changes += [each for each in statements if isinstance(each, ast.AugAssign)]
            uses = self._names.uses(target)
            self.found.ends += [target] * (not uses)
            yield from ((use, keys) for use in uses)
        else:
            self._end(target)

    def _item(self, item: ast.Subscript, keys: Keys) -> Iterator[Step]:
        key = _key(item.slice)
        if not keys:
            if isinstance(item.slice, ast.Slice) or self._is_changed(item):
                self._change(item)
            else:
                self._end(item)
        elif isinstance(item.slice, ast.Slice):
            yield item, keys
        elif None in (key, keys[-1]) or key == keys[-1]:
            if isinstance(self._names.parents[item], ast.AugAssign):
                self._change(item)
            elif isinstance(item.ctx, ast.Load):
                yield item, keys[:-1]

    def _is_changed(self, node: ast.AST) -> bool:
        """Whether this part of the value, or a part of that, is assigned to or mutated."""
        while isinstance(node, ast.Subscript | ast.Attribute):
            if not isinstance(node.ctx, ast.Load) or called(node) in MUTATORS:
                return True
            node = self._names.parents[node]
        return False

    def _attribute(self, attribute: ast.Attribute, keys: Keys) -> Iterator[Step]:
        name, call = attribute.attr, self._names.parents[attribute]
        if not isinstance(call, ast.Call) or call.func is not attribute:
            if self._is_changed(attribute):
                self._change(attribute)
            else:
                yield attribute, keys[:-1]
        elif keys:
            if name in ("get", "pop"):
                yield call, keys[:-1]
            elif name not in MUTATORS:
                yield call, keys
        elif name in _KEEPING or fills_a_marker(call) or (name in STRIPS and not call.args):
            yield call, keys
        elif name in MUTATORS or (hasattr(str, name) and name not in _READING):
            self._change(call)
        else:
            self._end(call)

    def _argument(self, node: ast.AST, call: ast.Call, keys: Keys) -> Iterator[Step]:
        name = called(call)
        key = next((key for key, value in named(call).items() if value is node), None)
        if function := self._names.function(call):
            self._end(call)
            for parameter in _parameters(function, call, node, key):
                yield from self._bound(parameter, keys)
        elif name in _COPIES or (is_template(call) and template_text(call) is node):
            yield call, keys
        elif name == "dict" or name.endswith("Message"):
            yield call, (*keys, key)
        elif is_template(call) or name in (*_KEEPING, "join", "replace", "sub"):
            self._change(call)
        elif name in MUTATORS and isinstance(call.func, ast.Attribute):
            # A record in a list of results is no part of a longer text or chat.
            if keys and keys[0] not in (None, "content"):
                yield from self._bound(call.func.value, (*keys, None))
            else:
                self._change(call)
        else:
            self._end(call)

    def _change(self, node: ast.AST) -> None:
        self.found.changes += [node] * (not self._is_only_shown(node))

    def _end(self, node: ast.AST) -> None:
        self.found.ends += [node] * (not self._is_only_shown(node))

    def _is_only_shown(self, node: ast.AST) -> bool:
        """Whether the expression is printed or logged, with no other call on the way."""
        first = node
        while not isinstance(node, ast.stmt):
            if isinstance(node, ast.Call) and called(node) in _SHOWING:
                return True
            if isinstance(node, ast.Call) and (node is not first or not hasattr(str, called(node))):
                return False
            node = self._names.parents[node]
        return False


def _key(node: ast.expr) -> str | None:
    return str(node.value) if isinstance(node, ast.Constant) else None


def _parameters(
    function: Function, call: ast.Call, argument: ast.AST, key: str | None
) -> list[ast.arg]:
    """The parameter that takes the argument, if one does."""
    listed = [*function.args.posonlyargs, *function.args.args]
    if key:
        return [each for each in [*listed, *function.args.kwonlyargs] if each.arg == key]
    listed = [each for each in listed if each.arg not in ("self", "cls")]
    return [each for each, given in zip(listed, call.args, strict=False) if given is argument]
