"""What all our files share: no save loses an earlier file, and a failure names its cause."""

from __future__ import annotations

import os
import re
import reprlib
import shutil
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

Writer = Callable[[BinaryIO], object]

# With one save at a time, any other draft that bears this process's number is a leftover.
_saving = threading.Lock()


def as_path(filename: Any, name: str) -> Path:
    """Return the path that a user's file name stands for."""
    if not isinstance(filename, (str, os.PathLike)) or filename == "":
        raise ValueError(f"{name} must be the name of a file, not {reprlib.repr(filename)}.")
    return Path(filename).expanduser()


def require_writable(path: Path) -> None:
    """Refuse a path that cannot be saved to, before any work is spent on its content."""
    folder = path.resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(f"Cannot save {path}: create the folder {path.parent} first.")
    if path.is_dir():
        raise IsADirectoryError(f"Cannot save {path}: it is a folder. Choose another name.")
    if path.exists() and not path.is_file():
        raise FileExistsError(f"Cannot save {path}: it is no ordinary file. Choose another name.")
    if not all(os.access(place, os.W_OK) for place in (folder, path) if place.exists()):
        raise PermissionError(f"Cannot save {path}: it is write-protected. Choose another place.")


def require_replaceable(path: Path, is_model: Callable[[Path], bool]) -> None:
    """Refuse, as `require_writable` does, and also if a model would take another file's place."""
    require_writable(path)
    # These errors come from a file that is not readable as a model.
    with suppress(KeyError, TypeError, ValueError):
        if not path.exists() or not path.stat().st_size or is_model(path):
            return
    raise FileExistsError(
        f"Cannot save {path}: a file of that name exists, and holds something other than a "
        "readable model of this format. Choose another name, or delete the file first."
    )


def replace_files(writes: Sequence[tuple[Path, Writer]]) -> None:
    """Let each writer fill a draft beside its path, then rename the drafts, in order.

    No file is replaced until all drafts are on disk, and each is replaced whole or not at all.
    Drafts that a killed process left for the same paths are removed.
    """
    drafts: list[tuple[Path, Path]] = []
    with _saving:
        for path, _ in writes:
            require_writable(path)
            _remove_leftovers(path.resolve())
        try:
            for path, write in writes:
                target = path.resolve()
                name = f"{_draft_prefix(target)}{os.getpid()}-{os.urandom(4).hex()}.part"
                drafts.append((draft := target.with_name(name), target))
                with draft.open("xb") as file:
                    if target.exists():
                        shutil.copymode(target, draft)
                    write(file)
                    file.flush()
                    os.fsync(file.fileno())
            for draft, target in drafts:
                os.replace(draft, target)
        finally:
            for draft, _ in drafts:
                draft.unlink(missing_ok=True)


def _draft_prefix(target: Path) -> str:
    # The target's own name may be too long to add to.
    return f".sfa_tk-{zlib.crc32(os.fsencode(target.name)):08x}-"


def _remove_leftovers(target: Path) -> None:
    pattern = re.compile(re.escape(_draft_prefix(target)) + r"(\d{1,9})-[0-9a-f]{8}\.part")
    for path in target.parent.glob(f"{_draft_prefix(target)}*"):
        if (match := pattern.fullmatch(path.name)) and not _may_be_saving(int(match[1])):
            with suppress(OSError):
                path.unlink()


def _may_be_saving(process: int) -> bool:
    # Windows has no harmless signal, but it refuses to delete a file that is being written.
    if process == os.getpid() or os.name == "nt":
        return False
    try:
        os.kill(process, 0)  # Signal 0 only asks whether the process exists.
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def require_memory(path: Path, size: int) -> None:
    """Refuse a file whose content of `size` bytes could never be held, before any is read."""
    if os.name == "nt":  # Windows grants no memory that it lacks, so it fails at once by itself.
        return
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if size > memory:
        raise MemoryError(
            f"{path} unpacks to {size / 1e9:,.1f} GB, but this computer has {memory / 1e9:,.1f} GB "
            "of memory. Open it on a larger one."
        )


@contextmanager
def reported_as(failure: str) -> Iterator[None]:
    """Turn what goes wrong with a model's fields into one error that begins with `failure`."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{failure}: the model is not complete; it lacks {error}.") from error
    except (RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"{failure}: {str(error).rstrip('.')}.") from error
