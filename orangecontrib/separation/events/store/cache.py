"""Stores in the user's cache folder, for imports that name no store."""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import ClassVar
from weakref import WeakSet

from ...core.errors import InputError
from ...core.progress import Progress
from .catalogue import FORMAT_VERSION
from .importing import Files, TableChoice, import_quietly, labelled_files
from .summary import StoreSummary, summarize_store

DAYS_KEPT = 14

_COMPLETE = "complete"


class CachedImport:
    """Keeps a store that holds exactly the files asked for last, as they are now.

    The same files give the same store again, also in a later session. A store that this
    object made goes when it is superseded, and any goes when it was not used for a while.
    """

    _alive: ClassVar[WeakSet["CachedImport"]] = WeakSet()

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._folder: Path | None = None
        self._made_here = False
        self._alive.add(self)

    def load(self, files: Files, table: TableChoice, progress: Progress) -> StoreSummary:
        """Import the files, unless the cache has their store."""
        states = [
            (label, str(path), path.stat().st_size, path.stat().st_mtime_ns)
            for label, path in labelled_files(files)
        ]
        name = hashlib.sha256(ascii((FORMAT_VERSION, table, states)).encode()).hexdigest()[:20]
        folder = self._cache / name
        self._move_to(folder)
        store, complete = folder / "events.duckdb", folder / _COMPLETE
        if complete.exists():
            with suppress(InputError):
                return summarize_store(store)
            shutil.rmtree(folder, ignore_errors=True)  # damaged, or partly cleared away
        summary = import_quietly(store, files, table, progress)
        complete.touch()
        return summary

    def _move_to(self, folder: Path) -> None:
        superseded = self._folder if self._made_here else None
        if folder != self._folder:
            self._folder, self._made_here = folder, not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        folder.touch()
        in_use = {other._folder for other in list(self._alive)}
        oldest = time.time() - DAYS_KEPT * 86_400
        for other in set(self._cache.iterdir()) - in_use:
            with suppress(OSError):
                if other == superseded or other.stat().st_mtime < oldest:
                    shutil.rmtree(other)
