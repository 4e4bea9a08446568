"""Names the cause of each failure, and files consequences under the failure that explains them."""

from typing import TYPE_CHECKING, Any

from fitspec.targets.bound import Bound

if TYPE_CHECKING:
    from fitspec.runner import Finding, Session


def explain(session: "Session", failures: list["Finding"]) -> dict[tuple[str, Bound], dict[str, Any]]:
    """For each failure, the fields of its result that say why it happened."""
    if not failures:
        return {}
    from fitspec.diagnosis.relations import Symptom
    from fitspec.diagnosis.tracing import Cause, cause_of

    symptoms = [Symptom(f.clause, f.bound, f.failure) for f in failures if f.failure]
    failing = {symptom.bound for symptom in symptoms}
    callees = {bound: sum(map(bound.calls, failing)) for bound in failing}
    causes: dict[Symptom, Cause] = {}
    # A function reaches all that its callees reach, so they come first.
    for symptom in sorted(symptoms, key=lambda symptom: callees[symptom.bound]):
        causes[symptom] = cause_of(symptom, symptoms, causes, session.options.seed)

    def fields(symptom: Symptom) -> dict[str, Any]:
        chain = [symptom]
        while (parent := causes[chain[-1]].parent) and parent not in chain:
            chain.append(parent)
        if len(chain) > 1 and not parent:
            return {"follows": (chain[-1].clause.id, chain[-1].bound.subject)}
        cause = causes[symptom]
        return {"diagnosis": cause.text, "fault": cause.fault and cause.fault.name}

    return {(symptom.clause.id, symptom.bound): fields(symptom) for symptom in symptoms}
