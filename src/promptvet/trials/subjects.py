"""The prompts that a file offers for testing, with the cases that come with them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.readers.files import placed
from promptvet.readers.names import format_of
from promptvet.trials.data_files import read_data
from promptvet.trials.promptfoo.config import configure, is_config
from promptvet.workspace.loading import read_file, read_path

# Readers keep only a message's text, and a prompt without its picture is another prompt.
_MEDIA_PART = re.compile(
    r"""\b(?:type|modality)["']?:\s*+["']?(?:image|image_url|input_image|input_audio|document)\b"""
)


class Subjects(Struct, frozen=True):
    """`config` is set if the file is a promptfoo config, whose tests are the cases."""

    prompts: tuple[Prompt, ...]
    errors: tuple[InputError, ...]
    config: str | None = None


def read_subjects(path: str, field: str | None = None, split: bool | None = None) -> Subjects:
    if Path(path).is_dir():
        return Subjects((), (InputError("this is a folder; name the prompt's file", path),))
    config = _config(path)
    found = list(_read(path, field, split, config))
    return Subjects(
        tuple(item for item in found if isinstance(item, Prompt)),
        tuple(item for item in found if isinstance(item, InputError)),
        path if config else None,
    )


def _config(path: str) -> Mapping[str, Any] | None:
    if format_of(path) not in ("promptfoo", "yaml", "json"):
        return None
    try:
        data = read_data(path)
    except InputError:
        # It may be a template; if not, reading its prompts says what is wrong.
        return None
    return data if is_config(data) and "prompts" in data else None


def _read(
    path: str, field: str | None, split: bool | None, config: Mapping[str, Any] | None
) -> Iterator[Prompt | InputError]:
    has_media: dict[str, bool] = {}
    for item in read_path(path, field=field, split=split):
        if isinstance(item, InputError):
            yield item
            continue
        file = item.source.path or "-"
        try:
            if file not in has_media and file != "-" and item.format in ("json", "yaml", "github"):
                has_media[file] = bool(_MEDIA_PART.search(read_file(file)))
            if has_media.get(file):
                raise InputError(
                    "the prompt holds an image or other media; only text is sent", file
                )
            yield configure(item, config, path) if config else item
        except InputError as error:
            yield placed(error, path)
