"""What a project's files refer to stays inside the project, unless the user allows a place."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from promptvet.errors import InputError

StrPath = str | os.PathLike[str]

_allowed: ContextVar[tuple[Path, ...]] = ContextVar("allowed", default=())


class OutsideError(InputError):
    """A path that leaves its project."""


@contextmanager
def allowing(places: Iterable[StrPath]) -> Iterator[None]:
    """Within it, a project's files may also refer to `places`."""
    token = _allowed.set((*_allowed.get(), *(Path(os.path.realpath(each)) for each in places)))
    try:
        yield
    finally:
        _allowed.reset(token)


@dataclass(frozen=True)
class Boundary:
    """A project's folder. Make one for the file that the user named, and pass it down."""

    root: Path

    @classmethod
    def around(cls, file: StrPath) -> "Boundary":
        """The git root above a file, or else the file's folder."""
        folder = Path(os.path.realpath(Path(file).parent))
        tops = (each for each in (folder, *folder.parents) if os.path.exists(each / ".git"))  # noqa: PTH110
        return cls(next(tops, folder))

    def confine(self, path: StrPath) -> str:
        """`path`, if it is inside once links are followed. Ask before you open or look for it."""
        real = Path(os.path.realpath(path))
        if not any(real.is_relative_to(place) for place in (self.root, *_allowed.get())):
            raise OutsideError(
                f"{os.fspath(path)} is outside the project; to allow it, give --allow-path"
            )
        return os.fspath(path)
