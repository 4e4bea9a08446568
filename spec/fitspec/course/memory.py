"""Remembers successes, so that a rerun checks only what has changed."""

import hashlib
import json
import re
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

FILE = ".fitspec-progress.json"


class Memory:
    """It is only a cache: without it, everything is checked again."""

    def __init__(self, folder: Path) -> None:
        self._path, self._entries = folder / FILE, {}
        self._sources = {path.stem: path.read_bytes() for path in folder.glob("*.py") if path.is_file()}
        with suppress(OSError, ValueError, TypeError):
            self._entries = dict(json.loads(self._path.read_bytes()))

    def recall(self, task: str, module: str) -> Any:
        """What was kept for the task, or None if the module has changed since."""
        match self._entries.get(task):
            case [fingerprint, outcome] if fingerprint == self._fingerprint(module):
                return outcome
        return None

    def keep(self, task: str, module: str, outcome: Any) -> None:
        self._entries[task] = [self._fingerprint(module), outcome]
        with suppress(OSError):
            self._path.write_text(json.dumps(self._entries), encoding="utf-8")

    def _fingerprint(self, module: str) -> str:
        """Of the module and of every file beside it that it names, directly or through others."""
        reached, digest = [module], hashlib.sha256(version("fitspec").encode())
        for name in reached:
            source = self._sources.get(name, b"")
            digest.update(hashlib.sha256(source).digest())
            words = {word.decode() for word in re.findall(rb"\w+", source)}
            reached += sorted(words & self._sources.keys() - set(reached))
        return digest.hexdigest()
