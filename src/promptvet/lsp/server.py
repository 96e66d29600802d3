"""The protocol: which message leads to which work."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from promptvet import __version__
from promptvet.lsp.buffer import Buffer
from promptvet.lsp.positions import Page
from promptvet.workspace.settings import DEFAULT_BASELINE

# Checking waits until typing has paused for this long.
PAUSE_SECONDS = 0.15
WATCHED = ("promptvet.toml", "pyproject.toml", DEFAULT_BASELINE)


class Server(LanguageServer):
    def __init__(self, config: Path | None, only_prompts: bool) -> None:
        # Whole texts, because pygls applies partial changes by lines that editors do not share.
        super().__init__("promptvet", __version__, types.TextDocumentSyncKind.Full)
        self._config = config
        self._only_prompts = only_prompts
        self.buffers: dict[str, Buffer] = {}
        self.was_shut_down = False
        self.exit_code = 0

    def serve(self) -> int:
        """Serve standard input and output until told to exit, or until either is closed."""
        # The library closes the stream that it is given, and Python still needs its own.
        with suppress(BrokenPipeError), os.fdopen(os.dup(sys.stdout.fileno()), "wb") as output:
            self.start_io(stdout=output)
        return self.exit_code

    def open_document(self, uri: str) -> TextDocument | None:
        documents: dict[str, TextDocument] = self.workspace.text_documents
        return documents.get(unquote(uri))

    def buffer(self, uri: str) -> Buffer:
        if uri not in self.buffers:
            # Only what the editor has sent is read, never the file that an address names.
            document = self.open_document(uri)
            page = Page(document.source if document else "", self.workspace.position_codec)
            self.buffers[uri] = Buffer(uri, page, self._config, self._only_prompts)
        return self.buffers[uri]

    def publish(self, uri: str) -> None:
        document = self.open_document(uri)
        diagnostics = self.buffer(uri).diagnostics() if document else []
        version = document.version if document else None
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, version)
        )


def create_server(config: Path | None, only_prompts: bool) -> Server:
    server = Server(config, only_prompts)
    quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    server.feature(types.INITIALIZED)(_watch_settings)
    server.feature(types.SHUTDOWN)(_shut_down)
    server.feature(types.EXIT)(_exit)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_files_changed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(_actions)
    return server


def _watch_settings(ls: Server, params: types.InitializedParams) -> None:
    workspace = ls.client_capabilities.workspace
    watching = workspace.did_change_watched_files if workspace else None
    if watching and watching.dynamic_registration:
        watchers = [types.FileSystemWatcher(f"**/{name}") for name in WATCHED]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        ls.client_register_capability(
            types.RegistrationParams([types.Registration("settings", method, options)])
        )


def _shut_down(ls: Server, params: None) -> None:
    ls.was_shut_down = True


def _exit(ls: Server, params: None) -> None:
    ls.exit_code = 0 if ls.was_shut_down else 1


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.buffers.pop(params.text_document.uri, None)
    ls.publish(params.text_document.uri)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    uri, version = params.text_document.uri, params.text_document.version
    ls.buffers.pop(uri, None)

    def publish_if_latest() -> None:
        document = ls.open_document(uri)
        if document and document.version == version:
            ls.publish(uri)

    asyncio.get_running_loop().call_later(PAUSE_SECONDS, publish_if_latest)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.buffers.pop(params.text_document.uri, None)
    ls.publish(params.text_document.uri)


def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    """The saved file may be the settings, or one that a skill links to."""
    _check_all(ls)


def _files_changed(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    _check_all(ls)


def _check_all(ls: Server) -> None:
    ls.buffers.clear()
    for document in ls.workspace.text_documents.values():
        ls.publish(document.uri)


def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    return ls.buffer(params.text_document.uri).hover(params.position)


def _actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    return ls.buffer(params.text_document.uri).quick_fixes(params.range)
