"""Pairs a function that trains several classes with the function that picks a class from its result."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from fitspec.errors import Raised, Undecided
from fitspec.oracles.families import LINEAR, Array, with_ones
from fitspec.targets.binding import calls, casting, queries, vocabulary
from fitspec.targets.binding.layouts import Layout
from fitspec.targets.binding.sites import Site
from fitspec.targets.bound import numbers
from fitspec.targets.estimator import Estimator, Query


def of(trainer: Site, layout: Layout, estimator: Estimator, X: Array, y: Array) -> dict[str, Query]:
    """The call that agrees with the fit or, if it can be meant for nothing else, one that runs."""
    where = estimator.coefficients
    if estimator.family is LINEAR or not where or estimator.rescales:
        return {}
    functions = trainer.host.inventory.functions.values()
    pickers = [
        Site(trainer.host, function)
        for function in functions
        if vocabulary.kind(function.name) == "prediction" and {"argmax", "argmin"} & function.uses
        if not (function.variables or vocabulary.mentions(function.uses, "rescales"))
    ]
    running = []
    for code in (code for picker in pickers for code in _calls(picker, layout, where.expressions)):
        with suppress(Raised, Undecided):
            model = estimator.fit(X, y, **estimator.gentle(X))
            if model.table.shape[1] != 2:
                return {}
            query, rows = Query(code, queries.reader("label", layout)), 3 * (X - X.mean(axis=0))
            got = numbers(model.evaluate(code, X_new=rows))
            if got.dtype.kind in "iu" and got.size == len(X):
                if np.array_equal(query.read(got, len(X)), (with_ones(rows) @ model.table).argmax(axis=1)):
                    return {"label": query}
                running += [query] * bool(got.max() <= 1 + ("from one" in layout.y))
            elif got.dtype.kind in "iu" and got.size == 2:  # the best row of each class
                running.append(query)
    called = {trainer.name, *trainer.function.uses}
    alone = len(pickers) == 1 and all(
        f.name in called for f in functions if vocabulary.names_a_trainer(f.name)
    )
    return {"label": running[0]} if running and alone else {}


def _calls(picker: Site, layout: Layout, kept: tuple[str, ...]) -> Iterator[str]:
    """Where the trainer adds the ones, the rows may be expected without them, or with them at either end."""
    wanted = {"X", "theta", *["intercept"] * (len(kept) == 2)}
    readings = [
        r for r in casting.readings(picker, ["X", "theta", "intercept"], ()) if {*r.values()} == wanted
    ]
    places = [layout.ones, *["first", "last"] * (len(kept) == 1 and layout.adds_ones)]
    for roles, ones in product(readings[:2], places):
        rows = replace(layout, ones=ones).samples("np.insert(X_new, 0, 1, axis=1)", "X_new")
        (call,) = calls.source(picker, roles, {"X": rows, "theta": kept[-1], "intercept": kept[0]})
        yield f"result = {call}"
