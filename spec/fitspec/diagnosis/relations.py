"""Which failures could explain another, judging by the clauses and by what calls what."""

from dataclasses import dataclass

from fitspec.clauses import Clause
from fitspec.diagnosis.functions import about_penalty
from fitspec.operations import foundations
from fitspec.search import Failure
from fitspec.targets.bound import Bound
from fitspec.targets.estimator import Estimator


@dataclass(frozen=True, eq=False)
class Symptom:
    """One clause, broken by one function or class."""

    clause: Clause
    bound: Bound
    failure: Failure


def stated(symptom: Symptom, symptoms: list[Symptom]) -> Symptom | None:
    """The earlier failure that by the clause's own account breaks it too, or that made it raise."""
    endings, violation = symptom.clause.follows, symptom.failure.violation
    earlier = [f for f in symptoms[: symptoms.index(symptom)] if can_explain(f, symptom)]
    own = [f for f in earlier if f.bound is symptom.bound]
    own.sort(key=lambda f: about_penalty(f.clause) != about_penalty(symptom.clause))
    found = [f for f in own if endings is None or f.clause.id.endswith(endings)]
    found += [f for f in earlier if f.bound.name == violation.involves and f.bound.operation.endswith("loss")]
    if violation.got is None:  # the same exception again
        found += [f for f in own if f.failure.violation.what == violation.what]
    if not isinstance(symptom.bound, Estimator):
        found += [f for f in own if f.failure.violation.what.startswith("the shape")]
    return next(iter(found), None)


def can_explain(other: Symptom, symptom: Symptom) -> bool:
    """A weakness on hard inputs does not explain a failure on ordinary ones."""
    return other.clause.level == "MUST" or symptom.clause.level == "SHOULD"


def feeds(other: Symptom, symptom: Symptom) -> bool:
    """Whether what went wrong in the other could reach what this clause looks at."""
    penalised = about_penalty(symptom.clause) or bool(symptom.failure.case.get("penalty"))
    if about_penalty(other.clause) and not penalised:
        return False
    if other.bound is symptom.bound:
        return about_penalty(other.clause)
    if isinstance(other.bound, Estimator):
        return other.clause is symptom.clause
    if symptom.clause.id.endswith("its-loss"):
        return not other.bound.operation.endswith(("gradient", "descent"))
    return other.bound.operation in foundations(symptom.bound.operation)
