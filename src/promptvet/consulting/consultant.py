"""Asking a model for second readings. Whatever goes wrong, the offline result survives."""

from collections.abc import Sequence

from promptvet.consulting.review import Outcome, Review, SecondReading
from promptvet.errors import ModelError
from promptvet.models.asking import read_object
from promptvet.models.protocol import Model
from promptvet.models.redaction import hide_keys
from promptvet.models.runner import Result, Runner

_SCHEMA_TERMS = ("responseformat", "schema", "structuredoutput", "outputconfig")


class Consultant:
    def __init__(self, model: Model, runner: Runner) -> None:
        self._model = model
        self._runner = runner
        self._takes_schema = True
        # Why the model cannot be used at all, once that is known.
        self._unusable: str | None = None

    def read(self, reviews: Sequence[Review[Outcome]]) -> list[tuple[Outcome, SecondReading]]:
        """Each review's result, with its record. One call a prompt."""
        asked = [review for review in reviews if not review.why_skip()]
        results = dict(zip(asked, self._ask(asked), strict=True))
        rejected = [each for each in asked if _rejects_schema(results[each].error or "")]
        if rejected and self._takes_schema:
            # The instructions give the shape too, so a server without schemas can still answer.
            self._takes_schema = False
            results.update(zip(rejected, self._ask(rejected), strict=True))
        settled = ((review, *self._settle(review, results.get(review))) for review in reviews)
        return [(review.noted(outcome, reading), reading) for review, outcome, reading in settled]

    def _ask(self, reviews: Sequence[Review[Outcome]]) -> list[Result]:
        if not self._unusable:
            schema, bounded = self._takes_schema, self._model.constrains
            requests = [review.request(schema=schema, bounded=bounded) for review in reviews]
            try:
                return self._runner.run(self._model, requests)
            except ModelError as error:
                self._unusable = str(error)
        return [Result(error=self._unusable)] * len(reviews)

    def _settle(
        self, review: Review[Outcome], result: Result | None
    ) -> tuple[Outcome, SecondReading]:
        name = self._model.name
        if result is None:
            return review.offline, SecondReading(name, "skipped", review.why_skip())
        data, fault = read_object(result, "the model")
        if fault or (said := review.entries(hide_keys(data))) is None:
            cause = fault or "the model's reply is not in the shape that was asked for"
            return review.offline, SecondReading(name, "failed", cause.removesuffix("."))
        outcome, kept = review.merged(said, name)
        return outcome, SecondReading(name, "read", kept=kept, dropped=dict(+review.dropped))


def _rejects_schema(error: str) -> bool:
    letters = "".join(filter(str.isalpha, error.lower()))
    return any(term in letters for term in _SCHEMA_TERMS)
