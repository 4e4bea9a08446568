"""Checks one chapter's file, as far as the first operation that needs work."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from fitspec.clauses import CLAUSES, Clause, select
from fitspec.course.plan import Chapter
from fitspec.course.starters import METHODS, definition
from fitspec.errors import Unloadable
from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.options import Options
from fitspec.reports import outline, terminal
from fitspec.reports.text import printable
from fitspec.results import Report
from fitspec.runner import Session
from fitspec.targets.bound import Function
from fitspec.targets.host import Inventory
from fitspec.targets.process import ProcessHost


@dataclass
class Mark:
    passed: int = 0  # operations, from the top
    problem: str = ""  # the next thing to do; empty when the chapter is complete
    fragile: list[str] = field(default_factory=list)  # the ids of broken SHOULD clauses


@contextmanager
def opened(path: Path) -> Iterator[Session]:
    unshown = frozenset(id for id, clause in CLAUSES.items() if clause.level == "SHOULD")
    with closing(ProcessHost(str(path))) as host:
        yield Session(str(path), host, Options(unshrunk=unshown))


def mark(folder: Path, chapter: Chapter) -> Mark:
    with opened(folder / chapter.file) as session:
        try:
            inventory = session.host.inventory
        except Unloadable as error:
            return Mark(0, printable(f"{chapter.file} does not load: {error}"))
        for passed, operation in enumerate(chapter.operations):
            if problem := _unwritten(inventory, chapter, operation) or _incorrect(session, operation):
                return Mark(passed, problem)
        results = check(session, _quick("SHOULD", *chapter.operations)).results
        return Mark(
            len(chapter.operations), "", [r.id for r in results if r.status == "fragile" and not r.follows]
        )


def _quick(level: str, *operations: str) -> list[Clause]:
    return [c for c in select() if c.operation in operations and c.level == level and not c.full]


def check(session: Session, clauses: list[Clause]) -> Report:
    """A learner's helpers are their own affair, so only definitions with the specification's names are judged."""
    bound = session.binder.bound
    bound[:] = [each for each in bound if each.name.partition(".")[0] in OPERATIONS]
    return session.report(clauses)


def _unwritten(inventory: Inventory, chapter: Chapter, operation: str) -> str:
    function, owner = inventory.functions.get(operation), inventory.classes.get(operation)
    if function is None and owner is None:
        return f"{chapter.file} has no {operation}. Put it back:\n\n{definition(operation)}"
    methods = [method.partition("(")[0] for method in METHODS.get(operation, ())]
    if (
        function.stub
        if function
        else any(name not in owner.methods or owner.methods[name].stub for name in methods)
    ):
        place = (function or owner).location
        return f"Write {operation}, at {place}:\n\n{definition(operation)}"
    return ""


def _incorrect(session: Session, operation: str) -> str:
    report = check(session, _quick("MUST", operation))
    own = [bound for bound in session.binder.bound if bound.operation == operation]
    if operation not in ESTIMATORS and not any(isinstance(b, Function) and b.strict for b in own):
        return f"Give {operation} the parameters that it had:\n\n    def {outline.signature(operation)}:"
    if problem := first_problem(report):
        return problem
    if not any(result.status == "pass" for result in report.results):
        reason = report.unchecked.get(operation) or report.unchecked.get(
            f"{operation}.fit", "it is not written yet"
        )
        return printable(f"{operation} could not be checked: {reason}")
    for binding in report.bindings:
        if not binding.by_the_book:
            return f"{operation} is sound, but {printable(binding.convention)}. The course asks for this:\n\n{definition(operation)}"
    return ""


def first_problem(report: Report) -> str:
    """The most basic failure or, without one, the first open question."""
    failed = [result for result in report.results if result.status == "fail"]
    if failed:
        result = min(failed, key=lambda result: (result.follows is not None, result.diagnosis is None))
        return f"{terminal.failure(result)}\n  More: fitspec explain {result.id}"
    for result in report.results:
        if result.status == "undecided":
            return printable(f"{result.subject}, at {result.location}, could not be judged: {result.message}")
    return ""
