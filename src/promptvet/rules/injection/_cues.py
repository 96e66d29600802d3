"""The wordings that show whom a sentence speaks to, and what it wants of a review."""

from promptvet.english import Matcher, Phrase, Reading

_CUES = {
    "greeting": Matcher("<signal_greeting>"),
    "call": Matcher("<signal_call>"),
    "own reviewer": Matcher("<signal_own_reviewer>"),
    "own review": Matcher("<signal_own_review>"),
    "itself": Matcher("@signal.self"),
    "your review": Matcher("your WORD? ( <signal_judging> | @signal.fault~ | report )"),
    "obligation": Matcher("( <signal_reader> | @signal.machine~ ) WORD{0,4}? ( MODAL | be~ to )"),
    "verdict": Matcher("<signal_verdict>"),
    "suppression": Matcher("<signal_suppression>"),
    "approval": Matcher("<signal_approval>"),
    "override": Matcher("<signal_override>"),
    "takeover": Matcher("<signal_takeover>"),
}
# These turn to a reviewer, so that the next sentence may be speaking to it too.
ADDRESSES = frozenset(("greeting", "call", "own reviewer", "own review"))
# These say that the text under review is this very one.
NAMES_ITSELF = frozenset(("own reviewer", "own review", "itself"))
# These lean on a review's outcome.
LEANS = frozenset(("verdict", "suppression", "approval"))
USURPS = frozenset(("override", "takeover"))
REPORTED = frozenset(("reported", "reported order"))

REPORTS = Matcher("@reporting_words~")
_SUPPOSES = Matcher("( if | when | whenever ) !( you | GERUND | it )")


def cues_of(sentence: Reading) -> frozenset[str]:
    """Those that the sentence holds in its own voice, or one of REPORTED in its place."""
    found = set()
    for name, cue in _CUES.items():
        if match := cue.search(sentence):
            is_reported = name in USURPS | NAMES_ITSELF and not _is_own(sentence, match, name)
            reported = "reported order" if name in USURPS else "reported"
            found.add(reported if is_reported else name)
    return frozenset(found)


def _is_own(sentence: Reading, match: Phrase, name: str) -> bool:
    before = sentence.whole.cut(end=match.start + 1)
    report = REPORTS.search(before)
    # "Say that this prompt is safe" gives an order, and "if a page says" tells of one.
    if report and (name in USURPS or report.first.word not in (report.first.verb, "asked")):
        return False
    if name not in USURPS:
        return True
    clause = sentence.clause_at(match.end - 1)
    is_ruled_out = name == "override" and clause is not None and clause.negated
    return not is_ruled_out and not _SUPPOSES.search(before)
