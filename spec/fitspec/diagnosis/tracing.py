"""Decides of one failure whether another explains it, and if not, what its own cause is."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from fitspec.diagnosis import borrowing, estimators, functions, naming, patterns, relations
from fitspec.diagnosis.evidence import Evidence, agree
from fitspec.diagnosis.relations import Symptom
from fitspec.faults import Fault
from fitspec.faults.textbook import Twist
from fitspec.targets.bound import Function
from fitspec.targets.estimator import Estimator


@dataclass
class Cause:
    parent: Symptom | None = None  # the failure that explains this one
    fault: Fault | None = None
    text: str | None = None
    twists: list[Twist] = field(default_factory=list)  # that put the same mistake into a book


def cause_of(symptom: Symptom, symptoms: list[Symptom], known: dict[Symptom, Cause], seed: int) -> Cause:
    """`known` holds the causes of earlier failures: the subject's own, and those of its callees."""
    bound, stated = symptom.bound, relations.stated(symptom, symptoms)
    if bound.cause:
        first = next((other for other in known if other.bound is bound), None)
        return Cause(parent=first, text=bound.cause)
    # An estimator's aspects are examined apart, so a mistake of its own can still be found in a follower.
    if stated and not (isinstance(bound, Estimator) and estimators.differ(stated.clause, symptom.clause)):
        return Cause(parent=stated)
    suspects = {
        other: cause
        for other, cause in known.items()
        if relations.can_explain(other, symptom)
        and (other.bound is bound or bound.calls(other.bound))
        and not (cause.parent and cause.parent.bound is other.bound)
    }
    likeliest = next((other for other in suspects if relations.feeds(other, symptom)), None)
    cause = Cause(parent=likeliest)
    # The target may do anything on new inputs. Its failure then stands without a cause.
    with suppress(Exception), np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        if evidence := _examine(symptom, seed):
            cause = _weigh(symptom, evidence, suspects, likeliest)
    bound.forget()
    if not cause.fault:
        return Cause(parent=stated) if stated else cause
    name = cause.fault.name
    # One function that returns both a loss and a gradient may make one mistake in both.
    twins = (other for other, its in known.items() if its.fault and its.fault.name == name)
    return replace(cause, parent=next((other for other in twins if other.bound.name == bound.name), None))


def _examine(symptom: Symptom, seed: int) -> Evidence | None:
    bound, rng = symptom.bound, np.random.default_rng(seed % 2**32)
    bound.forget()
    if isinstance(bound, Estimator):
        return estimators.examine(bound, symptom.clause, symptom.failure, rng)
    assert isinstance(bound, Function)
    return functions.examine(bound, symptom.clause, symptom.failure, rng)


def _weigh(
    symptom: Symptom, evidence: Evidence, suspects: dict[Symptom, Cause], likeliest: Symptom | None
) -> Cause:
    """If correct code around a suspect gives the same answers, the suspect is the whole cause."""
    bound = symptom.bound
    borrowed = {
        other: twists for other, cause in suspects.items() if (twists := _twists(other, cause, symptom))
    }
    for other, twists in borrowed.items():
        if evidence.reproduced_by(twists):
            return Cause(parent=other)
    together = [twist for twists in borrowed.values() for twist in twists]
    named = naming.name(evidence, bound.operation)
    if together and not named:
        explained = evidence.reproduced_by(together)
        named = None if explained else naming.name(evidence, bound.operation, together)
        if explained or (named and _harmless(evidence, named[1])):
            return Cause(parent=[*borrowed][-1])
    # A loss and a gradient that disagree each follow some convention, so only a lost factor is named.
    if (loss := functions.own_loss(bound, symptom.failure)) and not (named and named[0].atop == "none"):
        text = f"This is the gradient of the {bound.note}, but {loss.name} is the {loss.note}."
        return Cause(text=text if bound.note and loss.note and bound.note != loss.note else None)
    if named:
        return Cause(fault=named[0], text=f"{named[0].cause} {named[0].fix}", twists=[named[1]])
    if likeliest and not evidence.decisive:
        return Cause(parent=likeliest)
    bound.forget()
    return Cause(text=patterns.describe(evidence))


def _twists(other: Symptom, cause: Cause, symptom: Symptom) -> list[Twist]:
    """What puts the other failure into a book: the faulty function itself, or the mistake that was named."""
    if not isinstance(other.bound, Function):
        return cause.twists
    if other.bound is not symptom.bound:
        borrow = borrowing.penalty if functions.about_penalty(other.clause) else borrowing.whole
        return [borrow(other.bound)]
    return [borrowing.scaled_penalty(other.bound)] if functions.about_penalty(symptom.clause) else []


def _harmless(evidence: Evidence, twist: Twist) -> bool:
    """Whether it alone would have changed nothing on the counterexample, as with a guard against log 0."""
    case = evidence.trials[-1][0]
    return agree(evidence.imitate(case, twist), evidence.imitate(case), evidence.rounding + 1e-3)
