"""A `python` assertion: the user's own code, in a process of its own that can be timed out."""

import subprocess
import sys
from collections.abc import Mapping
from typing import Any

import msgspec

from promptvet.trials.assertions.reading import Assertion
from promptvet.trials.values import as_text
from promptvet.trials.verdicts import Outcome, Verdict

TIMEOUT_SECONDS = 30

_PROGRAM = """
import ast, json, math, os, runpy, sys
code, output, context = json.load(sys.stdin.buffer)
results, sys.stdout = sys.stdout, sys.stderr
if code.startswith("file://"):
    path, _, name = code.removeprefix("file://").rpartition(".py")
    sys.path.insert(0, os.path.dirname(path))
    function = runpy.run_path(path + ".py")[name.lstrip(":") or "get_assert"]
else:
    tree = ast.parse("def check(output, context): pass")
    body = tree.body[0].body = ast.parse(code.strip()).body
    if len(body) == 1 and isinstance(body[0], ast.Expr):
        body[0] = ast.Return(body[0].value)
    scope = {"json": json, "math": math}
    exec(compile(ast.fix_missing_locations(tree), "<assertion>", "exec"), scope)
    function = scope["check"]
json.dump(function(output, context), results, default=vars)
"""


class _Grading(msgspec.Struct):
    passed: bool = msgspec.field(name="pass")
    score: float | None = None
    reason: str | None = None


def run_python(assertion: Assertion, output: str, context: Mapping[str, Any]) -> Verdict:
    """It returns a bool, a score, or `{"pass", "score", "reason"}`, as in promptfoo."""
    task = (as_text(assertion.value), output, {**context, "config": assertion.config or {}})
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PROGRAM],
            input=msgspec.json.encode(task, enc_hook=str),
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Verdict("", "", "error", f"the code took over {TIMEOUT_SECONDS} seconds")
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return Verdict("", "", "error", f"the code failed: {cause}")
    returned = done.stdout.strip().rpartition(b"\n")[2].replace(b'"pass_":', b'"pass":')
    try:
        result = msgspec.json.decode(returned, type=bool | float | _Grading)
    except msgspec.DecodeError:
        return Verdict("", "", "error", "the code returned no bool, number or {pass, score}")
    if isinstance(result, bool):
        result = _Grading(result)
    elif isinstance(result, float):
        result = _Grading(result > 0 or assertion.threshold is not None, result)
    low = result.score is not None and result.score < (assertion.threshold or 0)
    detail = result.reason or f"the code returned {returned.decode()}"
    outcome: Outcome = "pass" if result.passed and not low else "fail"
    return Verdict("", "", outcome, detail, score=result.score)
