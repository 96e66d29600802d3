"""A prompt's text: its parts, its positions, and what in it is an instruction."""

from typing import TYPE_CHECKING

__all__ = ["Document"]

if TYPE_CHECKING:
    from promptvet.document.model import Document
else:
    # It loads the reader of English, which a run from the cache does without.
    def __getattr__(name: str) -> object:
        if name != "Document":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from promptvet.document.model import Document

        return Document
