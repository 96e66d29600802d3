"""OpenAI, Ollama and any other Chat Completions server."""

from functools import cached_property

import httpx2
from msgspec import structs

from promptvet.models import chat_format
from promptvet.models.connection import bearer
from promptvet.models.hosted import HostedModel
from promptvet.models.parameters import Draft
from promptvet.models.protocol import CallError, Reply, Request

_OPENAI_HOSTS = ("api.openai.com", ".azure.com")
_OLLAMA_PORT = ":11434"
_LISTING_SECONDS = 5


class CompatibleModel(HostedModel):
    """A model on a Chat Completions server.

    Ollama's tags and llama.cpp's ports stay when their weights change, so replies from those
    record which weights gave them.
    """

    _path = "/chat/completions"

    def complete(self, request: Request, timeout: float) -> Reply:
        reply = super().complete(request, timeout)
        if self._is_ollama:
            return structs.replace(reply, revision=next(iter(self._revisions), None))
        from_a_file = (reply.revision or "").endswith(".gguf")
        return reply if from_a_file else structs.replace(reply, revision=None)

    def outdated(self, reply: Reply) -> bool:
        return bool(reply.revision and self._revisions and reply.revision not in self._revisions)

    def _draft(self, request: Request) -> Draft:
        server = "openai" if self._endpoint.host.endswith(_OPENAI_HOSTS) else "any"
        call = chat_format.draft(request, server)
        call.body = {"model": self._endpoint.model, **call.body}
        return call

    def _read(self, content: bytes) -> Reply:
        return chat_format.read_reply(content)

    def _headers(self, key: str | None) -> dict[str, str]:
        return bearer(key)

    @property
    def _is_ollama(self) -> bool:
        return self._endpoint.vendor == "ollama" or self._endpoint.host.endswith(_OLLAMA_PORT)

    @cached_property
    def _revisions(self) -> list[str]:
        """What the server says it runs under this name; empty if it does not say."""
        self.start()
        assert self._connection
        url, name = self._endpoint.url_of("/models"), self._endpoint.model
        if self._is_ollama:
            url = url.replace("/v1/models", "/api/tags")
        try:
            listing = self._connection.send(url, None, bearer(self._key), _LISTING_SECONDS).json()
            if not self._is_ollama:
                return [entry["id"] for entry in listing["data"]]
            tags = (name, f"{name}:latest")
            return [entry["digest"] for entry in listing["models"] if entry["name"] in tags]
        except (CallError, httpx2.RequestError, ValueError, LookupError, TypeError):
            return []
