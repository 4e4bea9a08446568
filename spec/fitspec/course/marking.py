"""Checks one operation of the learner's, and says what to do about it."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fitspec.clauses import CLAUSES, Clause, select
from fitspec.course.plan import home
from fitspec.course.starters import FORMS, METHODS, definition
from fitspec.errors import Unloadable
from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.options import Options
from fitspec.reports import outline, terminal
from fitspec.reports.text import printable
from fitspec.results import Report
from fitspec.runner import Session
from fitspec.targets.host import Inventory
from fitspec.targets.process import ProcessHost

# Slips of Python rather than of mathematics, known by the message that they cause.
SLIPS = {
    r"it returned None": "Look for a missing `return`, or for one that is inside a loop.",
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
        return printable(f"{home(operation).file} does not load: {error}")
    return _unwritten(inventory, operation) or _incorrect(session, operation)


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
        hints = [f"  Hint: {hint}" for slip, hint in SLIPS.items() if re.search(slip, result.message)]
        more = f"  The clause and its usual mistakes: fitspec explain {result.id}"
        return "\n".join(["fix this.\n", terminal.failure(result), *hints[: not result.diagnosis], more])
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


def _incorrect(session: Session, operation: str) -> str:
    if operation not in ESTIMATORS:
        spec = OPERATIONS[operation]
        function = session.host.inventory.functions.get(operation)
        names = tuple(parameter.name for parameter in function.parameters) if function else ()
        if names[: len(spec.parameters + spec.optional)] != spec.parameters + spec.optional:
            return f"give {operation} the parameters that it had.\n\ndef {outline.signature(operation)}:"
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
            wrapped = (
                textwrap.fill(line, terminal.WIDTH, initial_indent="  ", subsequent_indent="    ")
                for line in lines
            )
            return "\n".join([f"change what {operation} minimises.\n", *wrapped])
    return ""
