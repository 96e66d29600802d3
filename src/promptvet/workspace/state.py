"""Where promptvet keeps a project's cache and replies."""

import os
from pathlib import Path

from promptvet.errors import InputError
from promptvet.workspace.boundary import Boundary

FOLDER = ".promptvet"
VARIABLE = "PROMPTVET_CACHE_DIR"


def cache_folder(root: Path) -> Path | None:
    """None where the place leads out of the project: to do without a cache only costs time."""
    try:
        return Path(os.environ.get(VARIABLE) or _inside(root, "cache"))
    except InputError:
        return None


def store_file(root: Path, create: bool = True) -> Path:
    """The default store of replies. `create` makes its folder."""
    place = os.environ.get(VARIABLE)
    file = (Path(place, "runs") if place else _inside(root, "runs")) / "replies.sqlite"
    if not place:
        # The store has a lock and journals beside it.
        for each in file.parent.glob(f"{file.name}*"):
            _inside(root, f"runs/{each.name}")
    if create:
        make_ignored_folder(file.parent)
    return file


def make_ignored_folder(folder: Path) -> None:
    """Make a folder that git ignores, unless it is there."""
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")


def _inside(root: Path, name: str) -> Path:
    return Path(Boundary.of_folder(root).confine(root / FOLDER / name))
