"""Finds the one catalogued mistake that gives all of a target's answers."""

from collections.abc import Sequence

from fitspec.diagnosis.evidence import Evidence
from fitspec.faults import FAULTS, Fault
from fitspec.faults.textbook import Twist
from fitspec.oracles.conventions import Convention


def _beneath(fault: Fault, evidence: Evidence) -> Sequence[Convention]:
    if fault.atop == "none":
        return evidence.conventions[:1] if evidence.settled else []
    return [c for c in evidence.conventions if fault.atop == "any" or not c.summed]


def _fitting(evidence: Evidence, faults: list[Fault], known: Sequence[Twist]) -> list[tuple[Fault, Twist]]:
    found = []
    for fault in faults:
        conventions = _beneath(fault, evidence)
        forms = (form for form in fault.forms if evidence.reproduced_by([*known, form], conventions))
        if form := next(forms, None):
            found.append((fault, form))
    return found


def name(evidence: Evidence, operation: str, known: Sequence[Twist] = ()) -> tuple[Fault, Twist] | None:
    """The mistake and its form, on top of those already `known`. None if no mistake fits, or if two do."""
    faults = [fault for fault in FAULTS if fault.operation == operation]
    found = _fitting(
        evidence, [f for f in faults if not evidence.parts or f.forms[0][0] in evidence.parts], known
    )
    if len(found) > 1:
        evidence.ask_more()
        found = _fitting(evidence, [fault for fault, _ in found], known)
    return found[0] if len(found) == 1 else None
