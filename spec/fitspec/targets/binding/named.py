"""Functions with the specification's name and parameters. Only the kind of array they take is probed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fitspec.errors import Raised
from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.oracles.conventions import Convention, Penalty
from fitspec.targets.binding import calls, layouts
from fitspec.targets.binding.sites import Site
from fitspec.targets.bound import Function, numbers

_VECTOR, _TABLE = np.array([1.0, 0, 1]), np.array([[1.0, 0, 0], [0, 1, 0], [1, 1, 2]])
_SAMPLES = {"X": _TABLE, "Z": _TABLE, "W": _TABLE, "X_validation": _TABLE}
_SAMPLES |= dict.fromkeys(["theta", "z"], _VECTOR)
_SAMPLES |= dict.fromkeys(["y", "y_true", "y_pred", "y_validation"], _VECTOR.astype(int))
_STRUCTURED = {"kfold", "train_validation_test_split", "classification_report", "save_theta"}


def operation_of(site: Site) -> str | None:
    """The operation whose name and parameters this function has."""
    name = site.chosen or (None if site.owner else site.name)
    if name not in OPERATIONS or name in ESTIMATORS:
        return None
    parameters, operation = site.function.parameters, OPERATIONS[name]
    required = {p.name for p in parameters if p.required} - {*site.settings, *operation.optional}
    return name if required <= set(operation.parameters) <= {p.name for p in parameters} else None


def bind(site: Site, operation: str) -> Function:
    spec = OPERATIONS[operation]
    penalised = "l2" in spec.optional and any(p.name == "l2" for p in site.function.parameters)
    names = [*spec.parameters, *["l2"] * penalised]
    roles = {slot: slot.parameter.name for slot in site.slots if slot.place == "argument"}

    def candidate(container: str) -> Function:
        template = layouts.CONTAINERS[container]
        values = {name: template.format(name) if name in _SAMPLES else name for name in names}
        if any(p.name == "seed" and p.required for p in site.function.parameters):
            values["seed"] = "0"
        *setup, call = calls.source(site, roles, values)
        return Function(
            **site.identity(operation),
            code=layouts.program(*setup, f"result = {call}"),
            strict=True,
            convention=Convention(penalty=Penalty() if penalised else None),
            penalty=(lambda strength: strength) if penalised else None,
            read=_as_returned if operation in _STRUCTURED else lambda result, variables: numbers(result),
        )

    candidates = [candidate(name) for name in site.containers]
    if spec.parameters == ("z",):  # `math.exp` takes one number at a time
        each = candidates[0].code.replace("result = ", "result = [") + " for z in z.tolist()]"
        candidates.append(replace(candidates[0], code=each))
    if not set(spec.parameters) <= set(_SAMPLES) | {"learning_rate", "steps", "epochs", "degree"}:
        return candidates[0]
    for function in candidates:
        try:
            function(*(_SAMPLES.get(name, 1) for name in spec.parameters))
        except Raised:
            continue
        return function
    return candidates[0]


def _as_returned(result: Any, variables: Mapping[str, Any]) -> Any:
    return result
