"""Findings as the workflow commands that GitHub Actions shows on a pull request's lines."""

from collections.abc import Iterable, Iterator

from promptvet.reports.check.text import described
from promptvet.reports.escaping import printable
from promptvet.reports.regions import Regions, file_name
from promptvet.workspace.checking import Checked

LEVELS = {"critical": "error", "high": "error", "medium": "warning"}

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = {**_DATA, **str.maketrans({":": "%3A", ",": "%2C"})}


def annotations(results: Iterable[Checked]) -> Iterator[str]:
    for checked in results:
        regions = Regions(checked.turns)
        for finding in checked.findings:
            region = regions.of(finding.span)
            properties: dict[str, object] = {"title": f"promptvet {finding.rule}"}
            if name := file_name(finding.source.path):
                properties |= {"file": name, "line": region.line, "endLine": region.end_line}
                # GitHub takes columns only for an annotation of one line.
                if region.line == region.end_line:
                    properties |= {"col": region.column, "endColumn": region.end_column - 1}
            listed = ",".join(
                f"{key}={printable(str(value)).translate(_PROPERTY)}"
                for key, value in properties.items()
            )
            level = LEVELS.get(finding.severity, "notice")
            yield f"::{level} {listed}::{described(finding).translate(_DATA)}"
