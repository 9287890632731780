"""Texts' vectors on disk, so that no process and no later run embeds a text again.

A vector is filed under a digest of the model and the text. The text itself is not kept.
"""

import hashlib
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from dimred_core.data.kept import KEEP_DAYS, state_folder

_KEYS_AT_ONCE = 500
_SECONDS_TO_WAIT = 60  # for another process to finish writing


def key_for(fingerprint: str, text: str) -> bytes:
    return hashlib.sha256(f"{fingerprint} {text}".encode(errors="replace")).digest()


def recall(keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
    found: dict[bytes, np.ndarray] = {}
    with suppress(OSError, sqlite3.Error), _opened() as store:
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            some = keys[start : start + _KEYS_AT_ONCE]
            query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(some))})"
            found |= {key: np.frombuffer(x, np.float32) for key, x in store.execute(query, some)}
    return found


def remember(vectors: dict[bytes, np.ndarray]) -> None:
    """Where nothing can be written, the work goes on without a memory."""
    lines = [(key, x.astype(np.float32).tobytes(), time.time()) for key, x in vectors.items()]
    with suppress(OSError, sqlite3.Error), _opened() as store:
        store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", lines)


def remove_expired_vectors() -> None:
    if _path().is_file():
        with suppress(OSError, sqlite3.Error), _opened() as store:
            store.execute("DELETE FROM vectors WHERE made < ?", [time.time() - KEEP_DAYS * 86_400])


def forget_vectors() -> None:
    """Much of a text can be told from its vector, so they go when data is forgotten."""
    with suppress(OSError):
        _path().unlink()


def _path() -> Path:
    return state_folder() / "text-vectors.sqlite"


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    _path().parent.mkdir(0o700, parents=True, exist_ok=True)
    if not _path().exists():  # Closing the file elsewhere would drop this process's locks on it.
        _path().touch(0o600)
    with closing(sqlite3.connect(_path(), _SECONDS_TO_WAIT)) as store, store:
        store.executescript(
            "PRAGMA secure_delete = ON; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, made REAL);"
            "CREATE INDEX IF NOT EXISTS by_age ON vectors (made);"
        )
        yield store
