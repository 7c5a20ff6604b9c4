"""Locks for objects that must stay fit to copy and to pickle, and so cannot hold one."""

import threading
from contextlib import AbstractContextManager
from typing import Any

# Two objects that share a lock merely take turns. A prime spreads the addresses evenly.
_LOCKS = [threading.RLock() for _ in range(251)]


def lock_of(owner: Any) -> AbstractContextManager[Any]:
    """Return the lock under which `owner` takes a chunk, so that concurrent calls lose none."""
    return _LOCKS[id(owner) % len(_LOCKS)]
