"""Remembers successes, so that a rerun checks only what has changed."""

import ast
import hashlib
import json
import re
from collections import defaultdict
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fitspec.course.plan import home
from fitspec.operations import OPERATIONS

FILE = ".fitspec-progress.json"


class Memory:
    """It is only a cache: without it, everything is checked again."""

    def __init__(self, folder: Path) -> None:
        self._path, self._version = folder / FILE, version("fitspec")
        self._entries: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):
            self._entries = dict(json.loads(self._path.read_bytes()))
        self._code: dict[str, str] = defaultdict(str)  # of each operation, and of the rest of each module
        for path in sorted(folder.glob("*.py")):
            self._read(path)

    def recall(self, task: str, operation: str) -> str | None:
        """What was kept for the task, or None if the operation may have changed since."""
        match self._entries.get(task):
            case [fingerprint, str(outcome)] if fingerprint == self._fingerprint(operation):
                return outcome
        return None

    def keep(self, task: str, operation: str, outcome: str) -> None:
        self._entries[task] = [self._fingerprint(operation), outcome]
        with suppress(OSError):
            self._path.write_text(json.dumps(self._entries), encoding="utf-8")

    def _read(self, path: Path) -> None:
        try:
            statements = ast.parse(path.read_bytes()).body
        except (OSError, SyntaxError, ValueError) as error:  # marking it will tell the learner
            self._code[path.stem] += repr(error)
            return
        for statement in statements:
            name = getattr(statement, "name", None)
            own = name in OPERATIONS and home(name).module == path.stem
            self._code[str(name) if own else path.stem] += f"{ast.unparse(statement)}\n"

    def _fingerprint(self, operation: str) -> str:
        """Of its code, its module's other statements, and all that these name, directly or through others."""
        reached = [operation, home(operation).module]
        for name in reached:
            words = set(re.findall(r"\w+", self._code.get(name, "")))
            reached += sorted(words & self._code.keys() - set(reached))
        code = ascii([self._version, *map(self._code.get, reached)])
        return hashlib.sha256(code.encode()).hexdigest()
