"""What the user asks of a check."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Options:
    full: bool = False
    strict: bool = False
    seed: int = 0
    only: tuple[str, ...] = ()  # clause ids, prefixes or glob patterns
    set: Mapping[str, Any] = field(default_factory=dict)  # constructor or keyword arguments
    bind: Mapping[str, str] = field(default_factory=dict)  # operation: the target's name for it
    unshrunk: frozenset[str] = frozenset()  # ids of clauses whose failures need no small counterexample
    timeout: float = 20.0
    require: tuple[str, ...] = ()  # operations without which a target fails
    known_failures: Mapping[str, str] = field(default_factory=dict)  # clause id or pattern: reason
