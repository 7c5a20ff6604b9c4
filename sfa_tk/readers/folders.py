"""The files of a folder of recordings, and the strays among them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

_Content = TypeVar("_Content")
_DOCUMENT = re.compile(r"(read_?me|licen[cs]e)\b", re.IGNORECASE)


def read_files(
    folder: Path, read: Callable[[Path], _Content], training: bool
) -> tuple[dict[Path, _Content], list[Path]]:
    """Return the content of each file by its path within the folder, and the paths passed over.

    A file that cannot be read is a stray if no file of its type and depth can, or if it is a
    README. For training, so is a file that lies beside the folders of the classes.
    """
    contents, failures, strays = {}, {}, set()
    for path in _walk(folder, ()):
        place = path.relative_to(folder)
        try:
            contents[place] = read(path)
        except (IsADirectoryError, FileNotFoundError, ValueError) as error:
            failures[place] = error
    # If nothing can be read, the commonest kind of file was meant as the data.
    kinds = {*map(_kind, contents)} or dict(Counter(map(_kind, failures)).most_common(1))
    for place, failure in failures.items():
        if _kind(place) in kinds and not _DOCUMENT.match(place.name):
            raise failure
    if not contents:
        raise ValueError(f"{folder} holds no recordings.")
    if training and any(len(place.parts) == 1 for place in contents):
        has_classes = len({place.parts[0] for place in contents if len(place.parts) > 1}) > 1
        strays = {place for place in contents if (len(place.parts) == 1) == has_classes}
    kept = {place: content for place, content in contents.items() if place not in strays}
    return kept, sorted([*strays, *failures])


def _kind(place: Path) -> tuple[int, str]:
    return len(place.parts), place.suffix.lower()


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Yield the files at any depth, following links. A hidden folder is yielded unopened."""
    if any(map(folder.samefile, above)):
        raise ValueError(f"{folder} is a link to a folder that holds it. Remove the link.")
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            yield from [path] * path.is_dir()
        elif not path.exists():
            raise ValueError(f"{path} is a link that leads nowhere. Mend it or remove it.")
        else:
            yield from _walk(path, (*above, folder)) if path.is_dir() else [path]
