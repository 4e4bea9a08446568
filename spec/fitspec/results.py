"""What a check finds: one result for each clause, and a verdict on the target."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from fitspec.options import Options

Status = Literal["pass", "fail", "fragile", "undecided", "absent"]
Verdict = Literal["conforms", "fails", "unloadable", "undecided"]
Kind = Literal[
    "python", "program", "object"
]  # a file or module, a command, or a value in the caller's process
EXIT_CODES: dict[Verdict, int] = {"fails": 1, "unloadable": 2, "undecided": 3, "conforms": 0}


@dataclass(frozen=True)
class Result:
    """One clause on one of the target's functions or classes. All values are plain data."""

    id: str
    status: Status
    level: str = "MUST"
    message: str = ""  # what went wrong or, on a pass, anything worth knowing
    subject: str = ""  # the target's own name for what was checked: "compute_grad(X, y, w)"
    location: str = ""  # "model.py:14"
    counterexample: dict[str, Any] | None = None
    got: Any = None
    expected: Any = None
    reproduction: str = ""  # the call that showed it, as Python that runs once `target` is loaded
    diagnosis: str | None = None
    fault: str | None = None  # the catalogued mistake that the diagnosis names
    follows: tuple[str, str] | None = None  # the id and subject of the failure that explains this one
    requests: tuple[str, ...] = ()  # for a program, the lines that showed it
    known: str | None = None  # the user's reason for accepting this failure
    file: str = ""  # where a submission has several files, the target that gave this result


@dataclass(frozen=True)
class Binding:
    """How one of the target's definitions was understood."""

    operation: str
    subject: str
    location: str
    call: str  # how it was called, in terms of the specification's arguments
    convention: str = ""  # "sum of squared errors", "minimises mean cross-entropy + L2, strength 1/m"
    by_the_book: bool = True  # whether that is the specification's own convention


@dataclass(frozen=True)
class Report:
    """Everything found out about one target."""

    target: str
    results: tuple[Result, ...] = ()
    inapplicable: dict[str, str] = field(default_factory=dict)  # clause id: reason
    bindings: tuple[Binding, ...] = ()
    unchecked: dict[str, str] = field(default_factory=dict)  # public name: reason
    left_out: tuple[str, ...] = ()
    error: str | None = None  # why the target could not be loaded
    strict: bool = False
    pictures: dict[str, Any] = field(default_factory=dict)  # the numbers behind the HTML report's plots
    kind: Kind = "python"
    options: Options = field(default_factory=Options)
    missing: tuple[str, ...] = ()  # required operations that the target lacks
    outdated: tuple[str, ...] = ()  # known failures that now pass
    ignored: tuple[str, ...] = ()  # options, shared with other targets, that name nothing in this one
    unfinished: str | None = None  # why the check did not get to its end

    @property
    def verdict(self) -> Verdict:
        if self.error is not None:
            return "unloadable"
        counted = [result for result in self.results if result.known is None]
        statuses = {result.status for result in counted}
        departs = "fragile" in statuses or not all(binding.by_the_book for binding in self.bindings)
        if "fail" in statuses or self.missing or (self.strict and (departs or self.outdated)):
            return "fails"
        open_question = any(r.status == "undecided" and r.level == "MUST" for r in counted)
        checked = statuses & {"pass", "fragile"} and self.unfinished is None
        return "conforms" if checked and not open_question else "undecided"


def exit_code(verdicts: Iterable[Verdict]) -> int:
    """The first of 1, 2 and 3 that occurs; 0 if every target conforms."""
    seen = set(verdicts)
    return next((code for verdict, code in EXIT_CODES.items() if verdict in seen), EXIT_CODES["undecided"])
