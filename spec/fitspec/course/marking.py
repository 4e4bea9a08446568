"""Checks one operation of the learner's, and says what to do about it."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from fitspec.clauses import CLAUSES, Clause, select
from fitspec.course.plan import home
from fitspec.course.starters import FORMS, METHODS, definition
from fitspec.errors import Raised, Undecided, Unloadable, Unwritten
from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.options import Options
from fitspec.reports import outline, terminal
from fitspec.reports.text import printable, wrapped
from fitspec.results import Report
from fitspec.runner import Session
from fitspec.targets.host import Inventory
from fitspec.targets.process import ProcessHost

# Slips of Python rather than of mathematics, known by the message that they cause.
SLIPS = {
    r"it returned None": "Look for a missing `return`, or for one that is inside a loop.",
    r"'NoneType' object has no attribute 'intercept_'": "End `fit` with `return self`.",
    r"it returned \[array": "It returns several values. Pick out the one that is asked for.",
    r"bitwise_xor|for \^": "In Python a power is written **, not ^.",
    r"converted to Python scalars": "An array arrived in place of one number. Use np.exp, not math.exp.",
    r"cannot read the file": "Write it with np.save.",
    r"the shape is|broadcast|matmul|not aligned": "Check the shapes. A @ b is a matrix product, and A * b "
    "multiplies entry by entry, lining up the last axes.",
}


@contextmanager
def opened(path: Path) -> Iterator[Session]:
    unshown = frozenset(id for id, clause in CLAUSES.items() if clause.level == "SHOULD")
    with closing(ProcessHost(str(path))) as host:
        yield Session(str(path), host, Options(unshrunk=unshown))


def problem(session: Session, operation: str) -> str:
    """The next thing to do about the operation; empty if it is right."""
    try:
        inventory = session.host.inventory
    except Unloadable as error:
        return printable(f"make {home(operation).file} load. {error}")
    return (
        _unwritten(inventory, operation)
        or (_unusable(session, operation) if operation in ESTIMATORS else _altered(inventory, operation))
        or _incorrect(session, operation)
    )


def weakness(session: Session, operation: str) -> str:
    """The id of the first SHOULD clause that it breaks, if any."""
    results = check(session, _quick("SHOULD", operation)).results
    return next((result.id for result in results if result.status == "fragile"), "")


def check(session: Session, clauses: list[Clause]) -> Report:
    """Only definitions with the specification's names are judged: helpers are the learner's own affair."""
    bound = session.binder.bound
    bound[:] = [each for each in bound if each.name.partition(".")[0] in OPERATIONS]
    return session.report(clauses)


def first_problem(report: Report) -> str:
    """The most basic failure or, without one, the first open question."""
    if failed := [result for result in report.results if result.status == "fail"]:
        result = min(failed, key=lambda result: (result.follows is not None, result.diagnosis is None))
        hints = [] if result.diagnosis else _hints(result.message)
        more = f"  The clause and its usual mistakes: fitspec explain {result.id}"
        return "\n".join(["fix this.\n", terminal.failure(result), *hints, more])
    undecided = [result for result in report.results if result.status == "undecided"]
    return f"settle this.\n\n{terminal.undecided(undecided[:1])}" if undecided else ""


def _quick(level: str, operation: str) -> list[Clause]:
    return [c for c in select() if c.operation == operation and c.level == level and not c.full]


def _unwritten(inventory: Inventory, operation: str) -> str:
    if function := inventory.functions.get(operation):
        place, missing = function.location, function.stub
    elif owner := inventory.classes.get(operation):
        names = (method.partition("(")[0] for method in METHODS.get(operation, ()))
        place, missing = owner.location, any(n not in owner.methods or owner.methods[n].stub for n in names)
    else:
        return f"put {operation} back into {home(operation).file}.\n\n{definition(operation)}"
    return f"write {operation}, at {printable(place)}.\n\n{definition(operation)}" if missing else ""


def _altered(inventory: Inventory, operation: str) -> str:
    spec, function = OPERATIONS[operation], inventory.functions.get(operation)
    wanted = [*spec.parameters, *spec.optional]
    if function and [parameter.name for parameter in function.parameters][: len(wanted)] == wanted:
        return ""
    return f"give {operation} the parameters that it had.\n\ndef {outline.signature(operation)}:"


def _unusable(session: Session, estimator: str) -> str:
    """A check adapts to a class that is used in some other way. The course asks for the usual one."""
    use = f"{estimator}().fit(X, y).intercept_"
    sample = {"X": np.arange(5.0)[:, None], "y": np.array([1, 1, 0, 1, 0])}
    try:
        intercept = session.host.run(f"result = target.{use}", sample)
    except (Raised, Undecided, Unwritten) as error:
        return "\n".join([f"make `{use}` work.\n", _wrapped(str(error)), *_hints(str(error))])
    if not np.any(intercept):
        return f"fit an intercept in {estimator}. X has no column of ones, so `fit` has to add one."
    return ""


def _incorrect(session: Session, operation: str) -> str:
    report = check(session, _quick("MUST", operation))
    if found := first_problem(report):
        return found
    if not any(result.status == "pass" for result in report.results):
        reasons = [why for name, why in report.unchecked.items() if name.partition(".")[0] == operation]
        reason = printable("; ".join(reasons)) or "it is not written yet"
        return f"finish {operation}: {reason}. Is a `raise NotImplementedError` left in it?"
    for bound in session.binder.bound:
        if operation in ESTIMATORS and bound.operation == operation and not bound.by_the_book:
            lines = [f"On a test problem, it {bound.note}.", f"The task: {FORMS[operation]}"]
            return "\n".join([f"change what {operation} minimises.\n", *map(_wrapped, lines)])
    return ""


def _hints(message: str) -> list[str]:
    return [_wrapped(f"Hint: {hint}") for slip, hint in SLIPS.items() if re.search(slip, message)][:1]


def _wrapped(text: str) -> str:
    return "\n".join(wrapped(text, "  "))
