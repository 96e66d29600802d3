"""Ollama, whose tags outlive their weights, and which cuts a long prompt without a word."""

from functools import cached_property
from typing import Any

from msgspec import structs

from promptvet.models.compatible import CompatibleModel
from promptvet.models.protocol import CallError, Reply, Request, estimate_tokens

# A prompt that is counted as less than this share of its estimate has lost something.
_LEAST_COUNTED = 0.8


class OllamaModel(CompatibleModel):
    """Its Chat Completions API can neither set the context's size nor forbid the cut."""

    _context: object = None

    def complete(self, request: Request, timeout: float) -> Reply:
        reply = super().complete(request, timeout)
        # The size is settled when the model loads, so it is listed only after a call.
        context = self._context = self._context or self._entry("/api/ps").get("context_length")
        if isinstance(context, int) and context and _overflowed(request, reply, context):
            raise CallError(
                f"this does not fit the context that Ollama gives {self._endpoint.model} "
                f"({context:,} tokens); raise OLLAMA_CONTEXT_LENGTH, or the model's num_ctx"
            )
        return structs.replace(reply, revision=next(iter(self._revisions), None))

    @cached_property
    def _revisions(self) -> list[str]:
        digest = self._entry("/api/tags").get("digest")
        return [digest] if digest else []

    def _entry(self, path: str) -> dict[str, Any]:
        """This model in one of Ollama's own lists."""
        url = self._endpoint.url_of("/models").replace("/v1/models", path)
        tags = (self._endpoint.model, f"{self._endpoint.model}:latest")
        return next((each for each in self._listed(url, "models") if each.get("name") in tags), {})


def _overflowed(request: Request, reply: Reply, context: int) -> bool:
    estimate, counted = estimate_tokens(request), reply.input_tokens or 0
    if estimate > context or counted + (reply.output_tokens or 0) > context:
        return True
    # Dense text, such as code, outgrows its estimate. Ollama then keeps half a context of it.
    halved = abs(counted - context / 2) < context / 100
    return halved and counted < estimate * _LEAST_COUNTED
