"""Names the cause of each failure, and files consequences under the failure that explains them."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from fitspec.operations import foundations
from fitspec.targets.bound import Bound

if TYPE_CHECKING:
    from fitspec.diagnosis.tracing import Cause
    from fitspec.runner import Finding, Session

Key = tuple[str, Bound]


def explain(session: "Session", failures: list["Finding"]) -> dict[Key, dict[str, Any]]:
    """For each failure, the fields of its result that say why it happened."""
    if not failures:
        return {}
    from fitspec.diagnosis.tracing import Cause, trace

    failing = list(dict.fromkeys(finding.bound for finding in failures))
    callees = {bound: [other for other in failing if _calls(bound, other)] for bound in failing}
    causes: dict[Key, Cause] = {}
    # A function reaches all that its callees reach, so they come first.
    for finding in sorted(failures, key=lambda finding: len(callees[finding.bound])):
        # A weakness on hard inputs does not explain a failure on ordinary ones.
        able = [
            f for f in failures if f is not finding and (f.status == "fail" or finding.status == "fragile")
        ]
        earlier = [(f, causes[_key(f)]) for f in able if _key(f) in causes]
        own = [f for f, _ in earlier if f.bound is finding.bound]
        cause = Cause(parent=_stated(finding, own, able))
        if cause.parent is None:
            near = [finding.bound, *callees[finding.bound]]
            suspects = [
                (f, c) for f, c in earlier if f.bound in near and not (c.parent and c.parent.bound is f.bound)
            ]
            try:
                with np.errstate(all="ignore"):
                    cause = trace(finding, suspects, session.options.seed)
            except (
                Exception
            ):  # the target may do anything on new inputs, and the failure stands without a cause
                cause = Cause()
            finding.bound.forget()
        # One function that returns both a loss and a gradient may make one mistake in both.
        twins = (
            f
            for f, c in earlier
            if f.bound.name == finding.bound.name
            and c.fault
            and cause.fault
            and c.fault.name == cause.fault.name
        )
        cause.parent = cause.parent or next(twins, None)
        causes[_key(finding)] = cause
    return {key: _fields(key, causes) for key in causes}


def _key(finding: "Finding") -> Key:
    return finding.clause.id, finding.bound


def _calls(bound: Bound, other: Bound) -> bool:
    if other.name == bound.name:
        return False
    if not bound.location:  # there is no source to read
        return other.operation in foundations(bound.operation)
    names = {*bound.uses, *re.findall(r"target\.(\w+)", bound.code)}
    owner = bound.host.inventory.classes.get(bound.name.rpartition(".")[0])
    for query in getattr(bound, "queries", {}).values() if owner else ():
        asked = [
            owner.methods[name]
            for name in re.findall(r"\.(\w+)\(", query.code)
            if owner and name in owner.methods
        ]
        names.update(*({method.name, *method.uses} for method in asked))
    scope, _, name = other.name.rpartition(".")
    return name in names and scope in {"", *names, *([owner.name, *owner.bases] if owner else [])}


def _stated(finding: "Finding", own: list["Finding"], others: list["Finding"]) -> "Finding | None":
    """The failure that the clause itself says would break it."""
    endings, involves = finding.clause.follows, finding.failure and finding.failure.violation.involves
    before = [f for f in own if endings is None or f.clause.id.endswith(endings)]
    before.sort(key=lambda f: ("penalty" in f.clause.id) != ("penalty" in finding.clause.id))
    partners = [f for f in others if f.bound.name == involves and f.bound.operation.endswith("loss")]
    return next(iter(before + partners), None)


def _fields(key: Key, causes: dict[Key, "Cause"]) -> dict[str, Any]:
    chain = [key]
    while (parent := causes[chain[-1]].parent) and _key(parent) not in chain:
        chain.append(_key(parent))
    if len(chain) > 1 and not parent:
        return {"follows": (chain[-1][0], chain[-1][1].subject)}
    return {"diagnosis": causes[key].text, "fault": (fault := causes[key].fault) and fault.name}
