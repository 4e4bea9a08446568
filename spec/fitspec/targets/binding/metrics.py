"""Metrics under any name, told from their relatives by their value on one pair of label vectors."""

from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from fitspec.errors import Broken, Raised
from fitspec.oracles import counting, measures
from fitspec.oracles.families import Array
from fitspec.targets.binding import helpers, layouts, vocabulary
from fitspec.targets.binding.pieces import pieces
from fitspec.targets.binding.sites import Roles, Site, Unbound, Unrelated
from fitspec.targets.bound import Function

_PROBE = np.array([1] * 8 + [0] * 5), np.array([1] * 3 + [0] * 5 + [1] + [0] * 4)
_MEASURES = measures.of(*_PROBE)
METRICS = ("accuracy", *_MEASURES, "confusion_matrix", "precision", "recall", "f1_score")
_SCORES = [counting.scores(*_PROBE, label) for label in (0, 1)]
_ACCURACY = np.mean(_PROBE[0] == _PROBE[1])
_PERCENT = ("{} / 100", "a percentage")
_OTHER_FORMS = {
    "mean_squared_error": ("{} * 2", "half the mean"),
    "mean_absolute_error": ("{} * 2", "half the mean"),
    "confusion_matrix": ("np.transpose({})", "predicted labels in rows"),
}


def bind(site: Site, operation: str) -> Function:
    wanted = ["y", "prediction"]
    roles = next(
        (r for r in helpers.readings(site, wanted, by_name=True) if set(wanted) <= set(r.values())), None
    )
    kept = {attribute for _, attribute in site.function.usage.meanings}  # from its own arguments
    claimed = roles is not None and operation != "confusion_matrix" and site.function.attributes <= kept
    if roles is None and operation not in ("confusion_matrix", "precision", "recall"):  # the values can tell
        roles = next(helpers.readings(site, wanted, by_name=False), None)
    if roles is None or vocabulary.mentions(site.function.uses, "rescales", "rounds"):
        raise Unbound("it rounds or rescales its result" if roles else site.puzzle(wanted))
    candidates = _candidates(site, roles, operation)
    if candidates:
        refuse_relatives(candidates[0])
    return helpers.first(candidates, _PROBE, _truth(operation), claimed)


def _truth(operation: str) -> Array:
    others = {"accuracy": _ACCURACY, "confusion_matrix": counting.confusion(*_PROBE), **_MEASURES}
    return np.array(others[operation] if operation in others else _SCORES[1][operation.replace("_", "-")])


def refuse_relatives(function: Function) -> None:
    """Raises `Unrelated` for another metric that goes by the same name."""
    key = function.operation.replace("_", "-")
    with suppress(Raised):
        got = function(*_PROBE)
        if key in _SCORES[1]:
            each = [scores[key] for scores in _SCORES]
            averages: list[Any] = [np.mean(each), np.average(each, weights=[5, 8]), each]
            averages += [_ACCURACY] * (not function.strict)  # the micro average
            if any(got.size == np.size(value) and np.allclose(got, value, rtol=1e-3) for value in averages):
                raise Unrelated("it scores every class, not the positive one alone")
        elif key == "accuracy" and not function.strict and not np.all((got >= 0) & (got <= 100)):
            raise Unrelated("it is not a share of rows")
        elif key == "accuracy" and not function.strict and got.size == 1 and got == int(100 * _ACCURACY):
            raise Unrelated("it rounds to a whole percentage")
        elif key == "r2-score" and not function.strict:
            if np.isclose(got.ravel()[:1], measures.relatives_of_r2(*_PROBE), rtol=1e-3).any():
                raise Unrelated("it equals R² only for a least-squares fit's own predictions")
        elif key == "confusion-matrix" and function.strict:
            cells, truth = np.sort(got, axis=None), np.sort(_truth(function.operation), axis=None)
            if np.array_equal(cells, truth) and not _counts_three_classes(function):
                raise Unrelated("it counts two classes only, in an order of its own")


def _counts_three_classes(confusion: Function) -> bool:
    with suppress(Raised):
        return bool(confusion(np.arange(3), np.arange(3)).size == 9)
    return False


def _candidates(site: Site, roles: Roles, operation: str) -> list[Function]:
    candidates: list[Function] = []
    problems = []
    flat: set[str] = set()  # the containers in which it takes flat vectors
    forms = ["{}", "{}[:, None]", "{}[None, :]", *["2 * {} - 1"] * (operation not in _MEASURES)]
    if operation == "accuracy" and "argmax" in site.function.uses:
        forms.append("np.eye(np.max([y_true, y_pred]) + 2)[{}]")
    for container, axis in product(site.containers, forms):
        if axis == "{}[None, :]" and container in flat:  # in one row, a wrong divisor can pass for none
            continue
        wrap = layouts.CONTAINERS[container].format
        *setup, call = helpers.source(
            site, roles, {"y": wrap(axis.format("y_true")), "prediction": wrap(axis.format("y_pred"))}
        )
        lines = [*setup, f"out = {call}"]
        try:
            out = site.host.run(
                layouts.program(*lines, "result = out"), {"y_true": _PROBE[0], "y_pred": _PROBE[1]}
            )
        except Raised as error:
            if isinstance(error, Broken) and not candidates:
                return [helpers.function(site, operation, [*setup, f"result = {call}"])]
            problems.append(str(error))
            continue
        flat |= {container} if axis == "{}" else set()
        found = list(pieces("out", out, names=site.function.returns))
        own = [piece for piece in found if vocabulary.suggests(piece.name, operation)]
        whole = found[:1] if len(found) == 1 or operation == "confusion_matrix" else []
        for piece, (form, note) in product(own or whole, [("{}", ""), _OTHER_FORMS.get(operation, _PERCENT)]):
            candidates.append(
                helpers.function(site, operation, [*lines, f"result = {form.format(piece.expression)}"], note)
            )
    if problems and not candidates:
        raise Unbound(problems[0])
    return candidates
