"""What the names of a Python module stand for, and where each is used."""

import ast
from collections import defaultdict

Function = ast.FunctionDef | ast.AsyncFunctionDef
# A name in its scope. Attributes have none: `self.x` and `Bot.x` are taken for the same.
Key = tuple[ast.AST | None, str]

MUTATORS = frozenset("append extend insert pop remove clear reverse sort update".split())
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def called(node: ast.AST) -> str:
    """The last name in `a.b.c`, or in a call to it."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def named(node: ast.AST) -> dict[str, ast.expr]:
    """A call's keyword arguments, or a dictionary's entries."""
    if isinstance(node, ast.Call):
        return {each.arg or f"**{shown(each.value)}": each.value for each in node.keywords}
    pairs = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ()
    return {
        str(key.value) if isinstance(key, ast.Constant) else f"**{shown(key or value)}": value
        for key, value in pairs
    }


def shown(node: ast.AST) -> str:
    code = ast.unparse(node)
    return code if len(code) <= 60 else code[:59] + "…"


def path_of(node: ast.AST) -> str | None:
    """`user.name` for a value that is only looked up, as a case's can be."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Subscript(value=base, slice=ast.Constant(value=int(index))):
            return (path := path_of(base)) and f"{path}[{index}]"
        case (
            ast.Attribute(value=base, attr=step)
            | ast.Subscript(value=base, slice=ast.Constant(value=str(step)))
        ) if step.isidentifier():
            return (path := path_of(base)) and f"{path}.{step}"
    return None


class Names:
    """The order of statements is not followed: a name is constant only if nothing changes it."""

    def __init__(self, tree: ast.Module) -> None:
        # Breadth first: the list grows as it is read.
        self.nodes: list[ast.AST] = [tree]
        self.parents: dict[ast.AST, ast.AST] = {}
        self._tree = tree
        self._scopes: dict[ast.AST, ast.AST] = {tree: tree}
        self._local: set[Key] = set()
        self._bindings: dict[Key, list[ast.AST]] = defaultdict(list)
        self._uses: dict[Key, list[ast.expr]] = defaultdict(list)
        self._mutations: dict[Key, list[ast.AST]] = defaultdict(list)
        self._returns: dict[ast.AST, list[ast.Return]] = defaultdict(list)
        outer: set[Key] = set()
        for node in self.nodes:
            scope = self._scopes[node]
            inner = node if isinstance(node, _SCOPES) else scope
            for child in ast.iter_child_nodes(node):
                self.nodes.append(child)
                self.parents[child], self._scopes[child] = node, inner
            if isinstance(node, ast.Global | ast.Nonlocal):
                outer.update((scope, name) for name in node.names)
            elif isinstance(node, ast.Return):
                self._returns[scope].append(node)
            elif _binds(node) and not isinstance(node, ast.Attribute):
                self._local.add((scope, _name(node)))
        self._local -= outer
        for node in self.nodes:
            if _binds(node):
                self._bindings[self._key(node)].append(node)
            elif isinstance(node, ast.Name | ast.Attribute):
                self._uses[self._key(node)].append(node)
                if mutation := self._mutation(node):
                    self._mutations[self._key(node)].append(mutation)

    def _key(self, node: ast.AST) -> Key:
        name, scope = _name(node), self._scopes[node]
        if isinstance(node, ast.Attribute):
            return None, name
        if isinstance(scope, ast.ClassDef) and (scope, name) in self._local:
            return None, name
        while scope is not self._tree and (
            isinstance(scope, ast.ClassDef) or (scope, name) not in self._local
        ):
            scope = self._scopes[scope]
        return scope, name

    def _mutation(self, node: ast.AST) -> ast.AST | None:
        parent = self.parents[node]
        while isinstance(parent, ast.Subscript | ast.Attribute) and parent.value is node:
            if not isinstance(parent.ctx, ast.Load) or called(parent) in MUTATORS:
                return self.parents[parent]
            node, parent = parent, self.parents[parent]
        return None

    def mutations(self, node: ast.AST) -> list[ast.AST]:
        """The calls and statements that change this name's value in place."""
        return self._mutations.get(self._key(node), []) if self.bindings(node) else []

    def scope(self, node: ast.AST) -> ast.AST:
        return self._scopes[node]

    def uses(self, bound: ast.AST) -> list[ast.expr]:
        """Where a target, a parameter or a function is read."""
        return self._uses.get(self._key(bound), [])

    def bindings(self, node: ast.AST) -> list[ast.AST]:
        """The targets, parameters and definitions that give this name a value."""
        if isinstance(node, ast.Attribute):
            # Another object's attribute may only happen to have the name.
            owner = node.value
            classes = self.bindings(owner) if isinstance(owner, ast.Name) else ()
            ours = any(isinstance(each, ast.ClassDef) for each in classes)
            if not ours and getattr(owner, "id", "") not in ("self", "cls"):
                return []
        elif not isinstance(node, ast.Name):
            return []
        return self._bindings.get(self._key(node), [])

    def assigned(self, target: ast.AST) -> ast.expr | None:
        statement = self.parents[target]
        assigns = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
        return getattr(statement, "value", None) if assigns else None

    def value(self, node: ast.AST) -> ast.expr | None:
        """What a constant holds, or what a function of one `return` gives for unknown values."""
        if isinstance(node, ast.Call):
            returns = self._returns.get(self.function(node) or node, [])
            given = [*node.args, *named(node).values()]
            unknown = len(returns) == 1 and all(
                path_of(each) and not any(map(self.assigned, self.bindings(each))) for each in given
            )
            return returns[0].value if unknown else None
        bindings = self.bindings(node)
        if len(bindings) != 1 or self._key(node) in self._mutations:
            return None
        grows = isinstance(self.parents[bindings[0]], ast.AugAssign)
        return None if grows else self.assigned(bindings[0])

    def resolved(self, node: ast.expr, read: set[ast.AST] | None = None) -> ast.expr:
        """The expression behind any constants. Those passed on the way are added to `read`."""
        passed = {node}
        while (value := self.value(node)) and value not in passed:
            passed.add(node := value)
        if read is not None:
            read.update(passed)
        return node

    def function(self, call: ast.Call) -> Function | None:
        """The function of this file that is called."""
        match self.bindings(call.func):
            case [ast.FunctionDef() | ast.AsyncFunctionDef() as function]:
                return function
        return None


def _binds(node: ast.AST) -> bool:
    if isinstance(node, ast.Name | ast.Attribute):
        return not isinstance(node.ctx, ast.Load)
    return isinstance(node, ast.arg | ast.alias | ast.ClassDef | Function)


def _name(node: ast.AST) -> str:
    if isinstance(node, ast.alias):
        return node.asname or node.name
    if isinstance(node, ast.ClassDef | Function):
        return node.name
    return node.arg if isinstance(node, ast.arg) else called(node)
