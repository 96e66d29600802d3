"""The embedded model: a GGUF file, run on this machine by llama.cpp."""

import json
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import httpx2
from msgspec import structs

from promptvet.errors import ModelError, SettingsError
from promptvet.models import chat_format
from promptvet.models.connection import Connection, bearer
from promptvet.models.endpoint import Endpoint
from promptvet.models.hosted import exchange
from promptvet.models.llama_server import LlamaServer
from promptvet.models.parameters import Draft, read_tools
from promptvet.models.protocol import CallError, Model, Reply, Request, estimate_tokens
from promptvet.models.redaction import excerpt

DEFAULT_REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_CONTEXT_VARIABLE = "PROMPTVET_LOCAL_CONTEXT"
_THREADS_VARIABLE = "PROMPTVET_LOCAL_THREADS"
_DEFAULT_CONTEXT, _LEAST_CONTEXT = 8192, 256
# The sampling that SmolLM2's makers use, and room for about 550 words.
_DEFAULTS = {"max_tokens": 768, "temperature": 0.2, "top_p": 0.9}
_LEAST_REPLY_TOKENS = 64
_SLOTS = 4
_QUERY_SECONDS = 120
_REPO = re.compile(r"\w[\w.-]*/\w[\w.-]*(?::[\w.-]+)?")


class LocalModel(Model):
    """`source` is a GGUF file, `ORG/REPO`, `ORG/REPO:QUANT`, or empty for the default model."""

    timeout = 900.0
    constrains = True

    def __init__(self, source: str) -> None:
        self._source = source or DEFAULT_REPO
        self._file = _file(self._source)
        self.name = f"local:{self._file.name if self._file else self._source}"
        if "smollm" in self.name.lower():
            self.caveat = f"This small model is for trying things. {self.caveat}"
        self._context = _setting(_CONTEXT_VARIABLE, "tokens", _LEAST_CONTEXT) or _DEFAULT_CONTEXT
        self._context_asked = self._context
        self._threads = _setting(_THREADS_VARIABLE, "threads", 1) or _default_threads()
        # Each slot reads a new prompt for itself, which few threads cannot win back by batching.
        self.concurrency = min(max(self._threads // 2, 1), _SLOTS)
        self._takes_tools = True
        self._server: LlamaServer | None = None
        self._room = threading.Condition()
        self._tokens_in_use = 0

    @cached_property
    def identity(self) -> str:
        source: object = self._source
        if self._file:
            stat = self._file.stat()
            source = (str(self._file.resolve()), stat.st_size, stat.st_mtime_ns)
        return ascii(("local", source, self._context_asked, _DEFAULTS))

    def start(self) -> None:
        if self._server:
            return
        from promptvet.models.weights import fetch

        path = self._file or fetch(self._source)
        self._server = LlamaServer(path, _SLOTS, self._context_asked, self._threads)
        self._connection = Connection(use_proxy=False)
        properties = self._query("/props")
        self._context = properties["default_generation_settings"]["n_ctx"]
        self._takes_tools = properties["chat_template_caps"]["supports_tools"]

    def refusal(self, request: Request) -> str | None:
        """Counts tokens exactly once the model has started, and estimates them until then."""
        calls = any(turn.tool_calls for turn in request.messages)
        try:
            if (calls or read_tools(request)) and not self._takes_tools:
                return f"{self.name} cannot be given tools; choose a model that can"
            body = _body(request)
            tokens = self._count(body) if self._server else estimate_tokens(request)
        except CallError as error:
            return str(error)
        if tokens + min(body["max_tokens"], _LEAST_REPLY_TOKENS) <= self._context:
            return None
        return (
            f"{'' if self._server else 'about '}{tokens:,} tokens and a reply do not fit the "
            f"context of {self.name} ({self._context:,}); choose another model, or raise "
            f"{_CONTEXT_VARIABLE} if this one was trained for more"
        )

    def unsent(self, request: Request) -> list[str]:
        try:
            return _draft(request).unsent
        except CallError:
            return []

    def complete(self, request: Request, timeout: float) -> Reply:
        assert self._server, "the model has not been started"
        body = _body(request)
        tokens = self._count(body)
        body["max_tokens"] = min(body["max_tokens"], self._context - tokens)
        endpoint = Endpoint(None, self.name, f"{self._server.url}/v1", "", needs_key=False)
        url, key = endpoint.url_of("/chat/completions"), self._server.key
        post = partial(self._connection.send, url, body, bearer(key), timeout)
        with self._reserved(tokens + body["max_tokens"]):
            reply = exchange(post, chat_format.read_reply, endpoint, key)
        return structs.replace(reply, cost=0.0, revision=None)

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def cancel(self) -> None:
        if self._server:
            self._connection.cancel()

    def close(self) -> None:
        if self._server:
            self._server.stop()
            self._server = None
            self._connection.close()

    def _count(self, body: dict[str, Any]) -> int:
        return int(self._query("/v1/chat/completions/input_tokens", body)["input_tokens"])

    def _query(self, path: str, body: object = None) -> Any:
        server = self._server
        assert server
        try:
            url, headers = server.url + path, bearer(server.key)
            response = self._connection.send(url, body, headers, _QUERY_SECONDS)
        except httpx2.RequestError:
            raise ModelError(f"{self.name} has stopped: {server.last_words()}") from None
        if not response.is_success:
            said = excerpt(response.json()["error"]["message"])
            raise CallError(f"{self.name} cannot take this prompt: {said}")
        return response.json()

    @contextmanager
    def _reserved(self, tokens: int) -> Iterator[None]:
        """Wait for room in the shared context: llama.cpp fails every call if it overflows."""
        with self._room:
            self._room.wait_for(lambda: self._tokens_in_use + tokens <= self._context)
            self._tokens_in_use += tokens
        try:
            yield
        finally:
            with self._room:
                self._tokens_in_use -= tokens
                self._room.notify_all()


def _file(source: str) -> Path | None:
    """The file that `source` names, or None if it names a repository."""
    path = Path(source).expanduser()
    if path.is_file():
        return path
    if _REPO.fullmatch(source) and path.suffix.lower() != ".gguf":
        return None
    raise SettingsError(f"{source} is neither a GGUF file nor a repository written as ORG/REPO")


def _setting(variable: str, unit: str, least: int) -> int | None:
    setting = os.environ.get(variable)
    if setting and not (setting.isdecimal() and int(setting) >= least):
        raise SettingsError(f"{variable} must be a number of {unit}, at least {least}")
    return int(setting) if setting else None


def _default_threads() -> int:
    """On a larger machine half the processors are second threads or slow cores, which hinder."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return count if count <= 4 else min(max(count // 2, 4), 16)


def _draft(request: Request) -> Draft:
    if request.response_format == "json" and request.response_schema is None:
        # Without a schema, llama.cpp lets a small model write nothing but white space.
        request = structs.replace(request, response_schema={"type": "object"})
    return chat_format.draft(request, "llama.cpp")


def _body(request: Request) -> dict[str, Any]:
    body: dict[str, Any] = _DEFAULTS | _draft(request).body
    if request.choices:
        literals = (json.dumps(choice, ensure_ascii=False) for choice in request.choices)
        body["grammar"] = f"root ::= {' | '.join(literals)}"
        body.pop("response_format", None)
    return body
