"""Audits as a page: the score, the fixes, and a bar for each dimension with its deductions."""

from collections import Counter
from collections.abc import Iterable, Iterator

from promptvet.auditing.model import Audit
from promptvet.reports.audit import wording
from promptvet.reports.html.page import SHOWN, page


def audit_html(results: Iterable[Audit]) -> Iterator[bytes]:
    audits: list[Audit] = []
    outcomes: Counter[str] = Counter()
    for audit in results:
        outcomes[audit.gate or audit.route] += 1
        if len(audits) < SHOWN:
            audits.append(audit)
    return page("audit", ("audit",), audits=audits, outcomes=outcomes, wording=wording)
