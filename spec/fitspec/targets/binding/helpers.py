"""The small operations under any name: sigmoid, softmax, polynomial features and folds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from fitspec.errors import Broken, Raised
from fitspec.oracles import exact
from fitspec.oracles.families import LOGISTIC, SOFTMAX, Array
from fitspec.targets.binding import calls, casting, layouts, vocabulary
from fitspec.targets.binding.sites import Roles, Site, Unbound
from fitspec.targets.bound import Function, Shape, numbers, numeric

_Z = np.array([[0.5, -1, 2], [1.5, 0, -0.25]])
_POLYNOMIAL_ROLES = [{"X", "degree"}, {"x1", "x2", "degree"}]
_EXTRAS = {"m": "len(y_true)", "threshold": "0.5"}
_CONSTRUCTOR = {"rate": "0.01", "steps": "1", "penalty": "0.0", "n": "1", "classes": "2", "degree": "1"}
_CONSTRUCTOR |= {"X": "np.eye(2)", "y": "np.arange(2)"}


def first(candidates: list[Function], probe: tuple[Any, ...], truth: Array, claimed: bool) -> Function:
    """The first candidate that gives the true value or, if its name leaves no doubt, the first that runs."""
    running, problem = [], "its parameters are not those of any operation"
    for candidate in candidates:
        try:
            got = candidate(*probe)
        except Raised as error:
            if claimed and isinstance(error, Broken):
                return candidate
            problem = problem if candidate is not candidates[0] else str(error)
            continue
        if got.size == truth.size:
            if np.allclose(got.reshape(truth.shape), truth, rtol=1e-3, atol=0):
                return candidate
            running.append(candidate)
    if running and claimed:
        return running[0]
    raise Unbound("its values are not those of any operation" if running else problem)


def function(site: Site, operation: str, lines: list[str], note: str = "", **more: Any) -> Function:
    return Function(
        **site.identity(operation), code=layouts.program(*lines), note=note, by_the_book=not note, **more
    )


def readings(site: Site, wanted: list[str], by_name: bool) -> Iterator[Roles]:
    """Roles for the arguments, with harmless values for whatever the constructor needs."""
    arguments = [slot for slot in site.slots if slot.place == "argument" and site.needs(slot)]
    built = replace(site, function=replace(site.function, parameters=(), script=()))
    for constructor in casting.readings(built, list(_CONSTRUCTOR), ()):
        constructor = {slot: f"own {role}" for slot, role in constructor.items()}
        if by_name:
            alone = replace(site, owner=None)
            # Beside the predictions, one name that says nothing holds the true values.
            unknown = [slot for slot in arguments if not vocabulary.is_known(slot.parameter.name)]
            left = wanted * (len(arguments) == 2 and len(unknown) == 1 == len(alone.unnamed(wanted)))
            yield from (
                constructor | roles for roles in casting.readings(alone, [*wanted, *_EXTRAS], (), left)
            )
        elif len(arguments) == len(wanted):
            yield constructor | dict(zip(arguments, wanted, strict=True))
        return


def source(site: Site, roles: Roles, values: Mapping[str, str]) -> list[str]:
    return calls.source(
        site, roles, {**{f"own {role}": text for role, text in _CONSTRUCTOR.items()}, **_EXTRAS, **values}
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
        readings(site, ["z"], by_name=False), site.containers, forms
    ):
        *setup, call = source(site, roles, {"z": layouts.CONTAINERS[container].format(argument)})
        lines = [*setup, f"result = {around.format(call)}"]
        candidates.append(function(site, operation, lines, note))
    return first(candidates, (probe,), truth, claimed)


def polynomial_features(site: Site) -> Function:
    """The number of columns tells whether there is a bias column, and whether there are interactions."""
    forms: list[tuple[dict[str, str], int | None]] = [
        ({"X": "X"}, None),
        ({"X": "X"}, 1),
        ({"X": "X[:, 0]"}, 1),
    ]
    readings = casting.readings(site, ["X", "degree", "x1", "x2"], ["degree"])
    named = [roles for roles in readings if {*roles.values()} in _POLYNOMIAL_ROLES]
    options = named or list(casting.guesses(site, ["X", "degree"]))
    if not options or vocabulary.mentions(site.function.uses, "rescales", "rounds"):
        raise Unbound(site.puzzle(["X", "degree"]))
    if "X" not in options[0].values():
        forms = [({"x1": form.format(0), "x2": form.format(1)}, 2) for form in ("X[:, {}]", "X[:, [{}]]")]
    X, suspects = np.array([[2.0, 3], [5, 7], [11, 13], [17, 19], [23, 29]]), []
    for arguments, width in forms:
        *setup, call = calls.source(site, options[0], arguments | {"degree": "degree"})
        found = function(site, "polynomial_features", [*setup, f"result = {call}"], shape=Shape(width=width))
        try:
            got = found(X[:, :width], 3)
        except Raised:
            continue
        if got.ndim == 2 and len(got) == len(X):
            ones = int(np.sum(np.all(got == 1, axis=0)))
            powers_only = width != 1 and got.shape[1] - ones == 6 and {*X[0] ** 3} <= {*got[0]}
            traits = ["bias column"] * (ones > 0) + ["no interactions"] * powers_only
            found = replace(found, traits=frozenset(traits), note=", ".join(traits), by_the_book=not traits)
            complete = got.shape[1] - ones in ((3,) if width == 1 else (6, 9))
            known = np.isin(got, exact.monomials(X[:, :width], 3, 0).astype(float)).all()
            if ones <= 1 and complete and known:
                return found
            suspects += [found] * (ones <= 1 and bool(named))
    if not suspects:
        raise Unbound("it does not return a row of features for each sample")
    return suspects[0]


def kfold(site: Site) -> Function:
    """Each row holds its own number, so folds of rows, of targets and of indices all read alike."""
    wanted = ["X", "y", "folds", "m", "seed"]
    for roles in casting.readings(site, wanted, ["folds"]):
        if "folds" not in roles.values() or not {"X", "y", "m"} & set(roles.values()):
            continue
        for rows in ("np.arange(m)[:, None]", "np.arange(m)[:, None].tolist()"):
            values = {"X": rows, "y": "np.arange(m)", "m": "m", "folds": "k", "seed": "0"}
            *setup, call = calls.source(site, roles, values)
            found = function(site, "kfold", [*setup, f"result = {call}"])
            try:
                folds = site.host.run(found.code, {"m": 20, "k": 5})
            except Raised:
                continue
            if (
                isinstance(folds, list) and len(folds) == len(site.function.returns) == 2
            ):  # the folds come first
                found, folds = replace(found, code=f"{found.code}[0]"), folds[0]
            if isinstance(folds, list | np.ndarray) and len(folds) == 5 and (read := _fold_reader(folds[1])):
                return replace(found, read=read)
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
