"""The small operations under any name: sigmoid, softmax, metrics, polynomial features and folds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from fitspec.errors import Raised
from fitspec.oracles import counting, exact
from fitspec.oracles.families import LOGISTIC, SOFTMAX, Array
from fitspec.targets.binding import layouts, vocabulary
from fitspec.targets.binding.pieces import pieces
from fitspec.targets.binding.sites import Roles, Site, Unbound
from fitspec.targets.bound import Function, Shape, numbers, numeric

METRICS = ("accuracy", "mean_squared_error", "confusion_matrix", "precision", "recall", "f1_score")
_Z = np.array([[0.5, -1, 2], [1.5, 0, -0.25]])
_TRUE, _PREDICTED = np.array([1] * 8 + [0] * 5), np.array([1] * 3 + [0] * 5 + [1] + [0] * 4)
_EXTRAS = {"m": "len(y_true)", "threshold": "0.5"}
_CONSTRUCTOR = {"rate": "0.01", "steps": "1", "penalty": "0.0", "n": "1", "classes": "2", "degree": "1"}
_CONSTRUCTOR |= {"X": "np.eye(2)", "y": "np.arange(2)"}


def _first(candidates: list[Function], probe: tuple[Any, ...], truth: Array, claimed: bool) -> Function:
    """The first candidate that gives the true value; else, if its name leaves no doubt, the first that runs."""
    running, problem = [], "its parameters are not those of any operation"
    for function in candidates:
        try:
            got = function(*probe)
        except Raised as error:
            problem = problem if function is not candidates[0] else str(error)
            continue
        if got.size == truth.size:
            expected = function.convention.multiple(1) * truth
            if np.allclose(got.reshape(truth.shape), expected, rtol=1e-3, atol=0):
                return function
            running.append(function)
    if running and claimed:
        return running[0]
    raise Unbound("its values are not those of any operation" if running else problem)


def _function(site: Site, operation: str, lines: list[str], note: str = "", **more: Any) -> Function:
    return Function(
        **site.identity(operation), code="\n".join(lines), note=note, by_the_book=not note, **more
    )


def _readings(site: Site, wanted: list[str], by_name: bool) -> Iterator[Roles]:
    """Roles for the arguments, with harmless values for whatever the constructor needs."""
    arguments = [slot for slot in site.slots if slot.place == "argument" and site.needs(slot)]
    bare = replace(site, function=replace(site.function, parameters=()))
    for constructor in bare.readings(list(_CONSTRUCTOR), ()):
        constructor = {slot: f"own {role}" for slot, role in constructor.items()}
        if by_name:
            alone = replace(site, owner=None)
            yield from (constructor | roles for roles in alone.readings([*wanted, *_EXTRAS], ()))
        elif len(arguments) == len(wanted):
            yield constructor | dict(zip(arguments, wanted, strict=True))
        return


def _source(site: Site, roles: Roles, values: Mapping[str, str]) -> list[str]:
    return site.source(
        roles, {**{f"own {role}": text for role, text in _CONSTRUCTOR.items()}, **_EXTRAS, **values}
    )


def activation(site: Site, operation: str, claimed: bool) -> Function:
    """A sigmoid, its derivative or a softmax: on a whole array, or on one number or one row at a time."""
    forms = [("z", "{}", ""), ("number", "[{} for number in z.tolist()]", "")]
    probe, truth = _Z[0], LOGISTIC.response(_Z[0])
    if operation == "softmax":
        forms = [("Z", "{}", ""), ("Z.T", "{}.T", "classes in rows"), ("row", "[{} for row in Z]", "")]
        probe, truth = _Z, SOFTMAX.response(_Z)
    elif operation == "sigmoid_derivative":
        forms.append(("np.exp(-np.logaddexp(0, -z))", "{}", "takes the sigmoid's value"))
        truth = truth * (1 - truth)
    candidates = []
    for roles, container, (argument, around, note) in product(
        _readings(site, ["z"], by_name=False), site.containers, forms
    ):
        *setup, call = _source(site, roles, {"z": layouts.CONTAINERS[container].format(argument)})
        lines = [*layouts.imports(container), *setup, f"result = {around.format(call)}"]
        candidates.append(_function(site, operation, lines, note))
    return _first(candidates, (probe,), truth, claimed)


def metric(site: Site, operation: str, claimed: bool) -> Function:
    readings = [
        r for r in _readings(site, ["y", "prediction"], True) if {"y", "prediction"} <= set(r.values())
    ]
    if not readings and operation in (
        "accuracy",
        "mean_squared_error",
        "f1_score",
    ):  # the order is immaterial
        readings, claimed = list(_readings(site, ["y", "prediction"], by_name=False)), False
    scale = {"accuracy": (" / 100", "a percentage"), "mean_squared_error": (" * 2", "half the mean")}
    forms = [("", ""), scale.get(operation, (" / 100", "a percentage"))]
    if operation == "confusion_matrix":
        forms, claimed = [("", ""), (".T", "predicted labels in rows")], False
    candidates, problems = [], []
    for roles, container, column in product(readings[:1], site.containers, ("", "[:, None]", "[None, :]")):
        names = {"y": f"y_true{column}", "prediction": f"y_pred{column}"}
        *setup, call = _source(
            site, roles, {r: layouts.CONTAINERS[container].format(n) for r, n in names.items()}
        )
        lines = [*layouts.imports(container), *setup, f"out = {call}"]
        try:
            out = site.host.run("\n".join([*lines, "result = out"]), {"y_true": _TRUE, "y_pred": _PREDICTED})
        except Raised as error:
            problems.append(str(error))
            continue
        found = list(pieces("out", out, names=site.function.returns))
        own = [piece for piece in found if vocabulary.suggests(piece.name, operation)]
        whole = found[:1] if len(found) == 1 or operation == "confusion_matrix" else []
        for piece, (after, note) in product(own or whole, forms):
            value = f"np.transpose({piece.expression})" if after == ".T" else piece.expression + after
            candidates.append(_function(site, operation, [*lines, f"result = {value}"], note))
    if problems and not candidates:
        raise Unbound(problems[0])
    rows = [counting.scores(_TRUE, _PREDICTED, label) for label in (0, 1)]
    key = operation.replace("_", "-")
    if key in rows[1]:
        truth = np.array(rows[1][key])
        averages = [np.average([row[key] for row in rows], weights=w) for w in ([1, 1], [5, 8])]
        for average in [*averages, np.mean(_TRUE == _PREDICTED)]:
            try:
                _first(candidates[:2], (_TRUE, _PREDICTED), np.array(average), claimed=False)
            except Unbound:
                continue
            raise Unbound("it averages over the classes")
    elif operation == "confusion_matrix":
        truth = counting.confusion(_TRUE, _PREDICTED)
    else:
        truth = np.mean(_TRUE == _PREDICTED if operation == "accuracy" else _TRUE != _PREDICTED)
    if vocabulary.mentions(site.function.uses, "rescales"):
        raise Unbound("it rounds or rescales its result")
    return _first(candidates, (_TRUE, _PREDICTED), truth, claimed and not site.function.attributes)


def polynomial_features(site: Site) -> Function:
    """The number of columns tells whether there is a bias column, and whether there are interactions."""
    readings = [r for r in site.readings(["X", "degree"], ["degree"]) if {"X", "degree"} <= set(r.values())]
    readings = readings or list(site.guesses(["X", "degree"]))
    if not readings or vocabulary.mentions(site.function.uses, "rescales"):
        raise Unbound(site.puzzle(["X", "degree"]))
    X, suspects = np.array([[2.0, 3], [5, 7], [11, 13], [17, 19], [23, 29]]), []
    for argument, width in (("X", None), ("X", 1), ("X[:, 0]", 1)):
        *setup, call = site.source(readings[0], {"X": argument, "degree": "degree"})
        function = _function(
            site, "polynomial_features", [*setup, f"result = {call}"], shape=Shape(width=width)
        )
        try:
            got = function(X[:, :width], 3)
        except Raised:
            continue
        if got.ndim == 2 and len(got) == len(X):
            ones = int(np.sum(np.all(got == 1, axis=0)))
            traits = ["bias column"] * (ones > 0) + ["no interactions"] * (
                not width and got.shape[1] - ones == 6
            )
            function = replace(
                function, traits=frozenset(traits), note=", ".join(traits), by_the_book=not traits
            )
            if ones <= 1 and np.isin(got, exact.monomials(X[:, :width], 3, 0).astype(float)).all():
                return function
            suspects += [function] * (ones <= 1)
    if not suspects:
        raise Unbound("it does not return a row of features for each sample")
    return suspects[0]


def kfold(site: Site) -> Function:
    """Each row holds its own number, so folds of rows, of targets and of indices all read alike."""
    wanted = ["X", "y", "folds", "m", "seed"]
    for roles in site.readings(wanted, ["folds"]):
        if "folds" not in roles.values() or not {"X", "y", "m"} & set(roles.values()):
            continue
        for rows in ("np.arange(m)[:, None]", "np.arange(m)[:, None].tolist()"):
            values = {"X": rows, "y": "np.arange(m)", "m": "m", "folds": "k", "seed": "0"}
            *setup, call = site.source(roles, values)
            function = _function(site, "kfold", [*setup, f"result = {call}"])
            try:
                folds = site.host.run(function.code, {"m": 20, "k": 5})
            except Raised:
                continue
            if isinstance(folds, list | np.ndarray) and len(folds) == 5 and (read := _fold_reader(folds[1])):
                return replace(function, read=read)
    raise Unbound("it does not return the folds")


def _fold_reader(fold: Any) -> Callable[[Any, Mapping[str, Any]], Any] | None:
    def rows(part: Any) -> Array:
        return numbers(part).ravel()

    whole = numeric(fold)
    if whole is not None:  # the test rows alone
        if whole.size < 2 or not np.isin(whole, range(20)).all():
            return None
        return lambda folds, given: [[np.setdiff1d(range(given["m"]), rows(f)), rows(f)] for f in folds]
    if not isinstance(fold, list) or any(numeric(part) is None for part in fold):
        return None
    sizes = [np.size(part) for part in fold]
    train, test = int(np.argmax(sizes)), int(np.argmin(sizes))
    return lambda folds, given: [[rows(fold[train]), rows(fold[test])] for fold in folds]
