"""Checking from Python."""

import ast
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from fitspec.checking import Job
from fitspec.errors import Unloadable
from fitspec.options import Options
from fitspec.results import Report
from fitspec.settings import overridden

LONGEST_NAME = 100  # characters


@dataclass(frozen=True, repr=False)
class Checked(Report):
    """A report that shows itself at a prompt and in a notebook. It is true only if the target conforms."""

    def __bool__(self) -> bool:
        return self.verdict == "conforms"

    def __repr__(self) -> str:
        from fitspec.reports import terminal

        return terminal.render(self)

    def _repr_html_(self) -> str:
        from fitspec.reports import html

        return html.fragment(Report(**vars(self)))


def check(
    target: Any,
    /,
    *,
    full: bool = False,
    strict: bool = False,
    seed: int = 0,
    only: str | Iterable[str] = (),
    set: Mapping[str, Any] | None = None,
    bind: Mapping[str, str] | None = None,
    require: str | Iterable[str] = (),
    known_failures: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Checked:
    """Check a module, class, function, configured instance or mapping of names to functions.

    It runs in this process, with no time limit. A string or path names a target as on the command line, and
    runs in a process of its own, with `timeout` seconds for each call. An option that names nothing raises
    `ValueError`.
    """
    given = {"only": only, "require": require, "set": set, "bind": bind, "known_failures": known_failures}
    options = overridden(Options(full, strict, seed), {**given, "timeout": timeout})
    job = replace(job_for(target), options=options)
    try:
        return Checked(**vars(job.run()))
    except Unloadable as error:
        return Checked(job.target, error=str(error), kind=job.kind)


def load(target: Any, /) -> SimpleNamespace:
    """A target's definitions, as the checker sees them: a file's driver code does not run."""
    from fitspec.targets import inventory, loading

    if isinstance(target, str | os.PathLike):
        return loading.load(target)
    return inventory.namespace(inventory.definitions(target))


def job_for(target: Any) -> Job:
    if isinstance(target, str | os.PathLike):
        return Job(os.fspath(target))
    return Job(_expression(target), "object", value=target)


def _expression(value: Any) -> str:
    """How the caller most likely wrote `value`."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name!r}: {_expression(item)}" for name, item in value.items()) + "}"
    if isinstance(name := getattr(value, "__name__", None), str):
        return "..." if name == "<lambda>" else name
    with suppress(Exception):  # the target's own `__repr__` may need a fitted model
        if len(text := ast.unparse(ast.parse(repr(value), mode="eval"))) <= LONGEST_NAME:
            return text
    return f"{type(value).__name__}(...)"
