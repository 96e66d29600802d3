"""An `evolve` run as Markdown: the verdict, and then a record of each iteration."""

from collections.abc import Iterable, Iterator

from promptvet.evolution.results import Evolution, Iteration
from promptvet.reports.escaping import markdown_block, markdown_text
from promptvet.reports.evolve import wording


def evolution_markdown(result: Evolution) -> str:
    blocks = [
        f"# {markdown_text(wording.title(result))}",
        f"**{wording.verdict_line(result)}**",
        *map(markdown_text, wording.verdict_lines(result)),
    ]
    if result.candidate and result.diff:
        blocks.append(f"## {wording.candidate_heading(result)}")
        blocks += [markdown_block(result.diff, "diff"), markdown_block(result.candidate)]
    blocks += [block for step in result.iterations for block in _iteration(step)]
    return "\n\n".join([*blocks, "---", *map(markdown_text, wording.closing_lines(result))])


def _iteration(step: Iteration) -> Iterator[str]:
    yield f"## {wording.heading(step)}"
    yield from _section("Observations", wording.observations(step.observations))
    if issues := [wording.issue(pattern) for pattern in step.analysis[: wording.SHOWN_PATTERNS]]:
        yield "**Key issues**:"
        yield "\n".join(f"{n}. {markdown_text(text)}" for n, text in enumerate(issues, 1))
    yield from _section("Analysis", map(wording.pattern_name, step.analysis))
    yield from _section("Refinements", wording.refinement(step))
    if step.refinement and step.refinement.diff:
        yield markdown_block(step.refinement.diff, "diff")
    if step.number:
        yield from _section("Testing", [*wording.testing(step.testing), wording.decision(step)])
    yield from _section("Metrics", wording.metrics(step))
    yield f"**Status**: {wording.status(step)}"
    if step.next_focus:
        yield f"**Next focus**: {step.next_focus}"


def _section(heading: str, items: Iterable[str]) -> list[str]:
    bullets = "\n".join(f"- {markdown_text(text[:1].upper() + text[1:])}" for text in items)
    return [f"### {heading}", bullets] if bullets else []
