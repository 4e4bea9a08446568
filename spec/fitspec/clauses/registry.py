"""A clause: an id, a level, an operation, its inputs, and a property whose docstring is the statement."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, TypeVar

import numpy as np

from fitspec.errors import Misuse, suggestion
from fitspec.operations import CHAPTERS
from fitspec.strategies import Inputs, listed

Property = TypeVar("Property", bound=Callable[..., str | None])


@dataclass(frozen=True)
class Clause:
    id: str
    level: str  # "MUST" or "SHOULD"
    operation: str
    inputs: Inputs
    check: Callable[..., str | None]  # of the bound operation and a case; it may return a remark
    full: bool  # it runs only in a full check
    follows: (
        tuple[str, ...] | None
    )  # endings of the ids whose failure breaks it too; None for all earlier ones

    @property
    def chapter(self) -> str:
        return self.id.partition(".")[0]

    @property
    def _paragraphs(self) -> list[str]:
        return [" ".join(text.split()) for text in re.split(r"\n\s*\n", inspect.getdoc(self.check) or "")]

    @property
    def statement(self) -> str:
        return self._paragraphs[0]

    @property
    def formula(self) -> str:
        """In LaTeX, or empty."""
        return next((text.strip("$") for text in self._paragraphs if text.startswith("$$")), "")

    @property
    def why(self) -> str:
        return " ".join(text for text in self._paragraphs[1:] if not text.startswith("$$"))


CLAUSES: dict[str, Clause] = {}


def _register(
    level: str,
    id: str,
    operation: str,
    inputs: Inputs | None = None,
    *,
    full: bool = False,
    follows: tuple[str, ...] | None = None,
) -> Callable[[Property], Property]:
    def decorate(check: Property) -> Property:
        assert id not in CLAUSES, id
        CLAUSES[id] = Clause(id, level, operation, inputs or listed(), check, full, follows)
        return check

    return decorate


must = partial(_register, "MUST")
should = partial(_register, "SHOULD")


def select(patterns: Iterable[str] = ()) -> list[Clause]:
    """The clauses that match any id, prefix or glob pattern, by chapter. With no pattern, all."""
    chosen: set[str] = set()
    for pattern in patterns:
        matches = [id for id in CLAUSES if id.startswith(pattern) or fnmatchcase(id, pattern)]
        if not matches:
            prefixes = {".".join(id.split(".")[:parts]) for id in CLAUSES for parts in (1, 2, 3)}
            raise Misuse(f"no clause matches {pattern!r}{suggestion(pattern, prefixes)}")
        chosen.update([pattern] if pattern in CLAUSES else matches)
    clauses = [clause for clause in CLAUSES.values() if not chosen or clause.id in chosen]
    return sorted(clauses, key=lambda clause: CHAPTERS.index(clause.chapter))


class Violation(Exception):
    """A clause does not hold on this case."""

    def __init__(
        self, what: str = "", got: Any = None, expected: Any = None, *, involves: str = "", **inputs: Any
    ) -> None:
        """`involves` names another of the target's functions that took part; `inputs` adds to the case."""
        super().__init__(what)
        self.what, self.got, self.expected, self.involves, self.inputs = what, got, expected, involves, inputs


def assert_within(got: Any, expected: Any, tolerance: Any, what: str = "", **details: Any) -> None:
    """The values agree to within the tolerance, and so do their shapes, apart from axes of length one."""
    got, expected = np.asarray(got), np.asarray(expected)
    if got.squeeze().shape != expected.squeeze().shape:
        raise Violation(f"the shape is {got.shape}, not {expected.shape}", got, expected, **details)
    got = got.reshape(expected.shape)
    if not np.all(np.abs(got.astype(float) - expected) <= tolerance):
        raise Violation(what, got, expected, **details)
