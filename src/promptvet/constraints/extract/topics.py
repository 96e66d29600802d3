"""What a task is about: "tides" in "write a 200-word post about tides"."""

from promptvet.constraints.extract.parts import is_known, noun_phrase_at, part_named
from promptvet.constraints.extract.tasks import Task
from promptvet.english import Matcher, Phrase

_TOPIC = Matcher("PREP | TO | WH | GERUND | PARTICIPLE | LITERAL | SLOT | : | , ( GERUND | about )")
_DISTRIBUTES = ("each", "every", "per")


def topic_at(gap: Phrase, task: Task, claimed: set[int]) -> Phrase | None:
    """The topic that these unclaimed words open with. It ends where they name a part."""
    if gap.start not in task.clause.rest or not _opens_topic(gap, task, claimed):
        return None
    ends = (at for at in range(gap.start, gap.end) if _names_a_part(gap.cut(at), claimed))
    return gap.cut(end=next(ends, None))


def _opens_topic(gap: Phrase, task: Task, claimed: set[int]) -> bool:
    word = gap.first.word
    if gap.cut(gap.start + 1, gap.start + 2).words in (("each",), ("every",)):
        return False
    if word == ":" and gap.cut(gap.start + 1).words == ("QUOTE",):
        return True
    if task.noun is None:
        return (
            word in ("for", "about")
            or gap.first.tag == "WH"
            or claimed.isdisjoint(range(task.clause.rest.start, gap.start))
        )
    # After its length, a product may still be given its topic.
    is_late = word in ("about", "on") or (word == "for" and not task.is_layout)
    is_placed = gap.start == task.noun.end or (gap.start > task.noun.end and is_late)
    return is_placed and _TOPIC.match(gap) is not None


def _names_a_part(rest: Phrase, claimed: set[int]) -> bool:
    """ "With a title of 5 words", "in your reply"."""
    word = rest.first.word
    noun = noun_phrase_at(rest.cut(rest.start + 1)) if word in ("with", "and", "in", ",") else None
    if not noun:
        return word in _DISTRIBUTES
    is_measured = rest.end - noun.end <= 3 and rest.end in claimed
    return part_named(noun).whole or (is_measured and is_known(part_named(noun)))
