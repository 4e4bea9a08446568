"""Cross-validation loops, bound as the folds that they train on."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from fitspec.errors import Inapplicable, Raised
from fitspec.targets.binding import calls, casting, helpers, recipes, tables, vocabulary
from fitspec.targets.binding.sites import Roles, Site, Unbound
from fitspec.targets.bound import Function, Shape

FEWEST_ROWS = 24  # so that every fold can be fitted
_ROLES = (
    "X",
    "y",
    "table",
    "folds",
    "rate",
    "steps",
    "penalty",
    "degree",
    "tolerance",
    "batch",
    "seed",
    "estimator",
)
_DATA = "X = np.random.default_rng(0).normal(size=(m, 2))\ny = np.arange(m) % 2"


def bind(site: Site) -> Function:
    inventory = site.host.inventory
    names = [*inventory.functions, *(name for owner in inventory.classes.values() for name in owner.methods)]
    trainers = sorted(
        filter(vocabulary.names_a_trainer, {*names} & site.function.uses - {site.function.name})
    )
    readings = filter(
        recipes.Recipe.complete, casting.readings(site, _ROLES, ["folds", "steps"], ["penalty"])
    )
    roles = next(readings, None)
    if not (trainers and roles):
        raise Unbound("how it trains on each fold is not understood")
    # It may compare several strengths or degrees.
    for model, several, y in product(_models(site, roles), ("{}", "[{}]"), ("y", "y[:, None]")):
        values = {
            "X": "X",
            "y": y,
            "table": tables.JOINED.format(X="X", y="y"),
            "folds": "k",
            "estimator": model,
            "seed": "0",
            "batch": "4",
        }
        values |= {"rate": "0.001", "steps": "10", "tolerance": "0.001"}
        values |= {"penalty": several.format(0.5), "degree": several.format(1)}
        *setup, call = calls.source(site, roles, values)
        lines = [_DATA, *setup, f"result = training_rows(lambda: {call}, X, {trainers})"]
        found = helpers.function(site, "kfold", lines, shape=Shape(fewest_rows=FEWEST_ROWS))
        try:
            sets = site.host.run(found.code, {"m": 60, "k": 5})
        except Raised:
            continue
        folds = [rows for rows in sets if len(rows) < 60]
        # Sets of other sizes are those of a learning curve, and rows at random those of repeated splits.
        if len(folds) >= 2 and min(map(len, sets)) >= 30 and _leaves_out_each_once(folds, 60):
            fixed = frozenset(["watched", *["own count"] * ("folds" not in roles.values())])
            return replace(found, read=_read, traits=fixed)
    raise Unbound("the rows that it trains on could not be followed")


def _models(site: Site, roles: Roles) -> list[str]:
    """A loop that takes a model is given one of the target's own: its class, or an instance."""
    if "estimator" not in roles.values():
        return [""]
    classes = site.host.inventory.classes.values()
    usable = [c.name for c in classes if "fit" in c.methods and not any(p.required for p in c.parameters)]
    return [f"target.{name}{call}" for name in usable[:2] for call in ("", "()")]


def _leaves_out_each_once(folds: list[list[int]], m: int) -> bool:
    """Roughly: it leaves out most rows, and few of them twice."""
    left = np.concatenate([np.setdiff1d(range(m), rows) for rows in folds])
    return len(np.unique(left)) >= max(m / 2, 0.9 * len(left))


def _read(sets: Any, given: Mapping[str, Any]) -> list[list[Any]]:
    """A fit on all the rows may be the final model's, so it is no fold."""
    every = np.arange(given["m"])
    if not all(map(len, sets)):
        raise Inapplicable("the rows that it trains on could not be followed")
    folds = [[np.array(rows), np.setdiff1d(every, rows)] for rows in sets]
    return [fold for fold in folds if len(fold[1])]
