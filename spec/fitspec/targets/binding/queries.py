"""Finds out how to ask a fitted model for its predictions, probabilities and decision values."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from fitspec.errors import Broken, Raised, Unwritten
from fitspec.oracles.families import LINEAR, Array, Family
from fitspec.targets.binding import calls, casting, context, vocabulary
from fitspec.targets.binding.layouts import Layout
from fitspec.targets.binding.pieces import Piece, as_table, pieces
from fitspec.targets.binding.sites import Roles, Site
from fitspec.targets.estimator import Query
from fitspec.targets.host import Function


class Interview:
    """`holder` is the variable that holds the fitted model, and X is what it was fitted to."""

    def __init__(
        self,
        site: Site,
        family: Family,
        layout: Layout,
        X: Array,
        holder: str,
        methods: Mapping[str, Function],
    ) -> None:
        self.site, self.family, self.layout, self.X, self.holder = site, family, layout, X, holder
        self.rows = np.vstack([X, np.random.default_rng(0).normal(0, 3, (203, X.shape[1]))])
        self.queries: dict[str, Query] = {}
        self.answers: dict[str, Array] = {}  # for `rows`, or for X if it answers for nothing else
        self.asked_in = layout
        self.unanswered: str | None = None  # why its `predict` could not be used
        for word in ["predict"] if family is LINEAR else ["logit", "probability", "predict"]:
            names = [name for name in methods if vocabulary.is_a(name, word)]
            if word == "predict" and not names:
                names = [
                    n for n in methods if vocabulary.is_a(n, "answers") and len(methods[n].parameters) < 3
                ]
            for name in sorted(names, key=lambda name: (name.startswith("_"), len(name))):
                if (
                    "label" if word == "predict" else word
                ) not in self.queries and "value" not in self.queries:
                    self._ask(methods[name], word)

    def _ask(self, method: Function, word: str) -> None:
        site, own = Site(self.site.host, method, settings=self.site.settings), self.layout
        roles = _roles(site)
        if roles and "y" in roles.values() and not vocabulary.is_a(method.name, "predict"):
            return
        if roles is None or method.stub or (not method.returns and "print" in method.uses):
            return
        layouts = [
            own,
            *[replace(own, ones="own first")] * (own.ones in ("first", "last")),
            replace(own, ones="first"),
        ]
        # Code that answers only for its own training rows is bound too, so that a clause can say so.
        tried, problem = [], None
        for asked, layout, each in product((self.rows, self.X), layouts, (False, True)):
            rows = layout.samples("np.insert(X_new, 0, 1, axis=1)", "X_new")
            (call,) = calls.source(
                site, roles, {"X": "x" if each else rows, "threshold": "0.5", "y": "np.zeros(len(X_new))"}
            )
            call = call.replace("target", self.holder, 1)
            code = f"out = [{call} for x in {rows}]" if each else f"out = {call}"
            tried.append(code)
            try:
                out = site.host.run(f"{code}\nresult = out", {"X_new": asked})
            except Unwritten:
                return
            except Raised as error:
                problem = problem or error
                continue
            sizes = [len(asked)] if self.family is LINEAR else [len(asked), 2 * len(asked)]
            found = [p for p in pieces("out", out, names=method.returns) if p.value.size in sizes]
            for piece in map(_without_confidence, found) if word == "predict" else found:
                kind = self._kind(word, piece.value, method)
                paired = piece.value.size > len(asked) and (kind == "label" or len(method.returns) > 1)
                if paired and not np.allclose(as_table(piece.value, len(asked)).sum(axis=1), 1):
                    continue  # it gives two answers, not a column for each class
                query = self.queries.setdefault(
                    kind, Query(f"{code}\nresult = {piece.expression}", reader(kind, layout))
                )
                self.answers.setdefault(kind, query.read(piece.value, len(asked)))
                self.asked_in = layout
                return
        if method.name == "predict" and isinstance(problem, Broken) and problem.kind != "UnboundLocalError":
            kind = "value" if self.family is LINEAR else "label"
            self.queries[kind] = Query(f"{tried[0]}\nresult = out", reader(kind, own))
        elif method.name in ("predict", "predict_proba"):
            self.unanswered = (
                f"{method.name} could not be used: {problem or 'it gives no value for each row'}"
            )

    def _kind(self, word: str, values: Array, method: Function) -> str:
        if self.family is LINEAR:
            return "value"
        if word != "predict":
            return word
        if np.isin(values, (1, 2) if "from one" in self.layout.y else (-1, 0, 1)).all():
            return "label"
        # If training calls it and then squashes its result, it is meant to give the score.
        inner = method.name in self.site.function.uses and not context.squashes(method)
        return "logit" if (inner or method.name == "forward") and values.min() < 0 else "probability"


def _without_confidence(piece: Piece) -> Piece:
    """The labels alone, if each comes with its probability."""
    if piece.value.shape[1:] != (2,) or (whole := np.isin(piece.value, (0, 1)).all(axis=0)).sum() != 1:
        return piece
    column = np.argmax(whole)
    return Piece(f"np.array({piece.expression})[:, {column}]", piece.name, piece.value[:, column])


def _roles(site: Site) -> Roles | None:
    """A lone argument holds the rows, unless its name says otherwise."""
    named = (
        roles
        for roles in casting.readings(site, ["X", "y", "threshold"], ["X", "threshold"])
        if "X" in roles.values()
    )
    lone = (
        r
        for r in casting.guesses(site, ["X"])
        if not any(vocabulary.roles(s.parameter.name, ["theta", "prediction"]) for s in r)
    )
    return next(named, None) or next(lone, None)


def reader(kind: str, layout: Layout) -> Callable[[Array, int], Array]:
    def read(values: Array, rows: int) -> Array:
        if values.size % rows or not values.size:
            raise Raised(f"it returned an array of shape {values.shape} for {rows} rows")
        table = as_table(values, rows, transposed=layout.x == "columns")
        if kind != "label":
            return table
        if table.shape[1] > 1:
            return table.argmax(axis=1)
        return np.maximum(table[:, 0] - float("from one" in layout.y), 0)  # −1 is the negative class

    return read
