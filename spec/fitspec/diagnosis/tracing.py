"""Decides of one failure whether another explains it, and if not, what its own cause is."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from fitspec.diagnosis import estimators, functions, naming, patterns
from fitspec.diagnosis.evidence import Evidence, agree
from fitspec.faults import Fault
from fitspec.faults.textbook import Twist
from fitspec.operations import foundations
from fitspec.targets.bound import Function
from fitspec.targets.estimator import Estimator

if TYPE_CHECKING:
    from fitspec.runner import Finding


@dataclass
class Cause:
    parent: "Finding | None" = None  # the failure that explains this one
    fault: Fault | None = None
    text: str | None = None
    twists: list[Twist] = field(default_factory=list)  # that put the same mistake into a book


def trace(finding: "Finding", suspects: list[tuple["Finding", Cause]], seed: int) -> Cause:
    """The `suspects` are the earlier failures of the same subject, and those of the functions that it calls."""
    bound, failure = finding.bound, finding.failure
    assert failure
    rng = np.random.default_rng(seed % 2**32)
    bound.forget()
    if isinstance(bound, Estimator):
        evidence = estimators.examine(bound, finding.clause, failure, rng)
    else:
        assert isinstance(bound, Function)
        evidence = functions.examine(bound, finding.clause, failure, rng)
    called = [other for other, _ in suspects if other.bound is not bound and _feeds(other, finding)]
    if evidence is None:
        return Cause(parent=next(iter(called), None))

    borrowed = [(other, twists) for other, cause in suspects if (twists := _twists(other, cause, finding))]
    for other, twists in borrowed:
        if evidence.reproduced_by(twists):
            return Cause(parent=other)
    known = [twist for _, twists in borrowed for twist in twists]
    if len(borrowed) > 1 and evidence.reproduced_by(known):
        return Cause(parent=borrowed[-1][0])

    partner = functions.own_loss(bound, failure)
    named = naming.name(evidence, bound.operation)
    if known and not named and (named := naming.name(evidence, bound.operation, known)):  # noqa: SIM102
        if _harmless(evidence, named[1]):
            return Cause(parent=borrowed[-1][0])
    if partner and not (named and named[0].atop == "none"):
        return Cause(
            text=f"This is the gradient of the {bound.note}, but {partner.name} is the {partner.note}."
        )
    if named:
        return Cause(fault=named[0], text=f"{named[0].cause} {named[0].fix}", twists=[named[1]])
    if called and not evidence.decisive:
        return Cause(parent=called[0])
    bound.forget()
    return Cause(text=patterns.describe(evidence))


def _twists(other: "Finding", cause: Cause, finding: "Finding") -> list[Twist]:
    """What puts the other failure into a book: the faulty function itself, or the mistake that was named."""
    if not isinstance(other.bound, Function):
        return cause.twists
    if other.bound is not finding.bound:
        return [functions.as_part(other.bound, functions.about_penalty(other.clause))]
    return [functions.scaled_penalty(other.bound)] if functions.about_penalty(finding.clause) else []


def _feeds(other: "Finding", finding: "Finding") -> bool:
    """Whether the called function's result could reach what the clause looks at."""
    operation = other.bound.operation
    if isinstance(other.bound, Estimator):
        return other.clause is finding.clause
    if functions.about_penalty(other.clause) and "penalty" not in (
        finding.failure.case if finding.failure else ()
    ):
        return functions.about_penalty(finding.clause)
    if finding.clause.id.endswith("its-loss"):
        return not operation.endswith(("gradient", "descent"))
    return operation in foundations(finding.bound.operation)


def _harmless(evidence: Evidence, twist: Twist) -> bool:
    """Whether it alone would have changed nothing on the counterexample, as with a guard against log 0."""
    case = evidence.trials[-1][0]
    return agree(evidence.imitate(case, twist), evidence.imitate(case), evidence.rounding + 1e-3)
