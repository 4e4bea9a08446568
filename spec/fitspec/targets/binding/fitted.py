"""What a fitted model exposes: the questions it answers, its parameters and the losses it reports."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import permutations, product
from typing import Any

import numpy as np

from fitspec.errors import Raised, Unwritten
from fitspec.oracles.families import LINEAR, Array, Family, with_ones
from fitspec.targets.binding import vocabulary
from fitspec.targets.binding.layouts import Layout
from fitspec.targets.binding.pieces import Piece, as_table, pieces
from fitspec.targets.binding.sites import Site
from fitspec.targets.estimator import FEW_STEPS, Coefficients, History, Query
from fitspec.targets.host import Function, Parameter
from fitspec.targets.plain import Opaque

_PROPERTIES = ["coef_", "intercept_", "classes_", "params", "weights", "bias", "theta", "predict"]
_SURVEY = f"""
own = describe(model, {_PROPERTIES}) if model is not None else None
other = describe(fitted, {_PROPERTIES}) if fitted is not model else None
result = [None if fitted is model else fitted, own, other, theta]"""

# What code subtracts from each column and divides it by, when it scales the data itself.
_SCALINGS: list[Callable[[Array], tuple[Any, Any]]] = [
    lambda X: (0 * X[0], 1 + 0 * X[0]),
    lambda X: (X.mean(axis=0), X.std(axis=0)),
    lambda X: (X.mean(axis=0), X.std(axis=0, ddof=1)),
    lambda X: (X.min(axis=0), np.ptp(X, axis=0)),
    lambda X: (X.mean(axis=0), np.ptp(X, axis=0)),
    lambda X: (X.mean(axis=0), 1 + 0 * X[0]),
    lambda X: (0 * X[0], np.abs(X).max(axis=0)),
]


@dataclass
class Survey:
    """One fit, looked over."""

    site: Site
    family: Family
    layout: Layout
    X: Array
    code: str
    variables: Mapping[str, Any]

    def __post_init__(self) -> None:
        prelude = "model = theta = None\n"
        returned, own, other, start = self.site.host.run(prelude + self.code + _SURVEY, self.variables)
        self.holder = "fitted" if other and "predict" in other["state"] else "model"
        found = other if self.holder == "fitted" else own or {"methods": {}, "state": {}}
        self.methods: Mapping[str, Function] = found["methods"]
        self.state: Mapping[str, Any] = found["state"]
        if "predict" in self.state:  # it may be forwarded from another object
            self.methods = {"predict": Function("predict", (Parameter("X"),)), **self.methods}
        self.pieces = list(pieces("fitted", returned, "theta", self.site.function.returns))
        for piece in self.pieces[:]:  # θ after every step
            if piece.value.ndim >= 2 and len(piece.value) >= FEW_STEPS:
                self.pieces.append(Piece(f"{piece.expression}[-1]", piece.name, piece.value[-1]))
        self.returned = len(self.pieces)
        for name, value in self.state.items():
            self.pieces += pieces(f"{self.holder}.{name}", value, name.rpartition(".")[2])
        if start is not None and np.any(start):  # changed in place
            self.pieces.append(Piece("theta", "theta", start))
        self.unanswered: str | None = None
        self.answers: dict[str, Array] = {}
        self.rows = np.vstack([self.X, np.random.default_rng(0).normal(0, 3, (203, self.X.shape[1]))])
        self.queries = dict(self._queries())

    def _queries(self) -> Iterator[tuple[str, Query]]:
        for word in ["predict"] if self.family is LINEAR else ["logit", "probability", "predict"]:
            names = [name for name in self.methods if vocabulary.is_a(name, word)]
            names.sort(key=lambda name: (name.startswith("_"), len(name)))
            if word == "predict" and not names:
                names = [name for name in self.methods if name == "forward"]
            for name in names:
                found = self._query(self.methods[name], word)
                if found and found[0] not in self.answers:
                    kind, query, self.answers[kind] = found
                    yield kind, query
                    if kind == "label" or word != "predict":
                        break

    def _query(self, method: Function, word: str) -> tuple[str, Query, Array] | None:
        site = Site(self.site.host, method, settings=self.site.settings)
        readings = [
            r
            for r in site.readings(["X", "held_X", "threshold"], ["X", "threshold"])
            if {"X", "held_X"} & {*r.values()}
        ]
        readings += [
            r
            for r in site.guesses(["X"])
            if not vocabulary.roles(next(iter(r)).parameter.name, ["theta", "prediction"])
        ]
        if not readings or method.stub:
            return None
        own, problem = self.layout, ""
        plain = [replace(own, ones="own first")] * (own.ones in ("first", "last"))
        # Code that answers only for its own training rows is bound too, so that a clause can say so.
        for asked, layout, each in product(
            (self.rows, self.X), [own, *plain, replace(own, ones="first")], (False, True)
        ):
            rows = layout.samples("np.insert(X_new, 0, 1, axis=1)", "X_new")
            argument = "x" if each else rows
            call = site.source(readings[0], {"X": argument, "held_X": argument, "threshold": "0.5"})[0]
            call = call.replace("target", self.holder, 1)
            code = f"out = [{call} for x in {rows}]" if each else f"out = {call}"
            try:
                out = self.site.host.run(f"{code}\nresult = out", {"X_new": asked})
            except Unwritten:
                return None
            except Raised as error:
                problem = problem or str(error)
                continue
            for piece in pieces("out", out, names=method.returns):
                widths = (1,) if self.family is LINEAR else (1, 2)
                if piece.value.size in [width * len(asked) for width in widths]:
                    kind = self._kind(word, piece.value, method.name)
                    query = Query(f"{code}\nresult = {piece.expression}", _reader(kind, layout))
                    return kind, query, query.read(piece.value, len(asked))
        if method.name == "predict":
            self.unanswered = (
                f"predict could not be used: {problem or 'it does not return a value for each row'}"
            )
        return None

    def _kind(self, word: str, values: Array, name: str) -> str:
        if self.family is LINEAR:
            return "value"
        if word != "predict":
            return word
        if np.isin(values, (-1, 0, 1)).all():
            return "label"
        return "logit" if name == "forward" and values.min() < 0 else "probability"

    def table(self, coefficients: Coefficients) -> Array:
        values = {piece.expression: piece.value for piece in self.pieces}
        return coefficients.read([values[expression] for expression in coefficients.expressions], self.X)

    def loose_end(self, coefficients: Coefficients) -> str | None:
        """With no answers to bear a reading out, another piece with a parameter's name puts it in doubt."""
        for piece in [] if self.answers else self.pieces:
            used = any(
                e.startswith(piece.expression) or piece.expression.startswith(e)
                for e in coefficients.expressions
            )
            sized = (
                piece.value.size in (1, self.X.shape[1], self.X.shape[1] + 1)
                and piece.value.dtype.kind == "f"
            )
            used |= any(
                np.array_equal(piece.value, other.value)
                for other in self.pieces
                if other.expression in coefficients.expressions
            )
            if (
                sized
                and not used
                and piece.expression != "theta"
                and (
                    vocabulary.roles(piece.name, ["theta", "intercept"])
                    or (piece.expression.startswith("fitted") and piece.value.size > 1)
                )
            ):
                return f"what {piece.expression} holds is not understood"
        return None

    def history(self) -> History | None:
        """A list of errors, with an entry for each step, may be its losses too."""
        for piece in sorted(
            self.pieces, key=lambda piece: (not vocabulary.is_a(piece.name, "history"), not piece.value.ndim)
        ):
            named = vocabulary.is_a(piece.name, "history")
            stepwise = abs(piece.value.size - self.variables.get("steps", -2)) <= 1
            fits = named or (stepwise and vocabulary.is_a(piece.name, "vague_history"))
            if fits and not vocabulary.is_a(piece.name, "not_history") and piece.value.squeeze().ndim <= 1:
                return History(piece.expression, vague=not named)
        return None

    def coefficients(self) -> list[Coefficients]:
        """The readings that its answers bear out or, failing that, that its names suggest."""
        options = list(self._options())
        stored = [piece.value.ravel() for piece in self.pieces if piece.value.size == self.X.shape[1]]

        def keeps(statistic: Array) -> bool:
            return any(np.allclose(statistic, value, rtol=1e-4) for value in stored)

        kept = [scaling for scaling in _SCALINGS[1:] if keeps(scaling(self.X)[1])]
        rescales = (
            bool(kept)
            or keeps(self.X.mean(axis=0))
            or vocabulary.mentions(self.site.function.uses, "rescales")
        )
        rescales |= any(
            vocabulary.is_a(name, "scaling")
            for name, v in self.state.items()
            if isinstance(v, np.ndarray | Opaque)
        )
        habitual = {"coef_", "intercept_"} <= set(self.state) and set(self.answers) != {"label"}
        scalings = _SCALINGS if rescales and not habitual else _SCALINGS[:1]
        kept = [scaling for scaling in kept if scaling in scalings]
        best, agreement = None, 0.995
        for scaling, (parts, last, _) in product([*scalings[:1], *kept, *scalings[1:]], options):
            reading = _coefficients(parts, last, scaling, self.X.shape[1])
            score = self._agreement(reading.read([part.value for part in parts], self.X))
            if score > agreement:
                best, agreement = reading, score
        if best:
            return [best]
        trusted = habitual or not (rescales and self.answers)
        return [
            replace(_coefficients(parts, last, scaling, self.X.shape[1]), trusted=trusted)
            for scaling in (scalings[:1] if self.answers else scalings[:5])
            for parts, last, named in options
            if named
        ]

    def _options(self) -> Iterator[tuple[tuple[Piece, ...], bool | None, bool]]:
        """The pieces (any intercept first), whether a joined intercept is last, and whether the names fit."""
        n, given_ones = self.X.shape[1], self.layout.ones in ("first", "last")
        returned = {piece.expression for piece in self.pieces[: self.returned]}

        def named(piece: Piece, role: str) -> bool:
            anonymous = piece.expression in returned and not vocabulary.is_a(piece.name, "history")
            return anonymous or vocabulary.has_role(piece.name, role)

        settings = {slot.parameter.name for slot in self.site.slots if slot.place != "argument"}
        learnt = [
            p
            for p in self.pieces
            if p.name not in settings or p.value.size > 1 or vocabulary.says(p.name, "parameter")
        ]
        found = sorted(learnt, key=lambda p: not vocabulary.roles(p.name, ["theta", "intercept"]))
        for columns in (1,) if self.family is LINEAR else (1, 2):
            scalars = [piece for piece in found if piece.value.size == columns]
            biases = [piece for piece in scalars if vocabulary.has_role(piece.name, "intercept")]
            if given_ones and self.site.owner and biases:
                continue
            for piece in found:
                if piece.value.size == (n + 1) * columns:
                    ends = [self.layout.ones == "last"] if given_ones else [False, True]
                    yield from (((piece,), last, named(piece, "theta")) for last in ends)
            for b, w in permutations(found, 2):
                fits = (b.value.size, w.value.size) == (columns, n * columns) and not given_ones
                fits &= named(b, "intercept") or not biases
                if (
                    fits
                    and not b.expression.startswith(w.expression)
                    and not w.expression.startswith(b.expression)
                ):
                    yield (b, w), None, named(b, "intercept") and named(w, "theta")
            for piece in found:
                if (
                    piece.value.size == n * columns
                    and self.layout.ones.startswith("own")
                    and not {*map(id, biases)} - {id(piece)}
                ):
                    yield (piece,), None, named(piece, "theta")

    def _agreement(self, theta: Array) -> float:
        """The share of rows on which the best-matching answer is what θ implies."""
        scores = with_ones(self.rows) @ theta
        margin = scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]
        shares = [0.0]
        for kind, answer in self.answers.items():
            if len(answer) < len(scores):
                continue
            if kind == "label":
                shares.append(np.mean(answer == (margin >= 0)) - 1e-3)
            else:
                implied = self.family.response(margin) if kind == "probability" else scores[:, -1]
                shares.append(np.mean(np.abs(answer[:, -1] - implied) <= 1e-4 * np.ptp(implied) + 1e-6))
        return float(max(shares))


def _reader(kind: str, layout: Layout) -> Callable[[Array, int], Array]:
    def read(values: Array, rows: int) -> Array:
        if values.size % rows or not values.size:
            raise Raised(f"it returned an array of shape {values.shape} for {rows} rows")
        table = as_table(values, rows, transposed=layout.x == "columns")
        if kind != "label":
            return table
        if table.shape[1] > 1:
            return table.argmax(axis=1)
        return np.maximum(table[:, 0], 0).astype(float)  # −1 is the negative class

    return read


def _coefficients(
    parts: tuple[Piece, ...], last: bool | None, scaling: Callable[[Array], tuple[Any, Any]], probed: int
) -> Coefficients:
    joined = last is not None
    transposed = parts[-1].value.shape[:1] != (probed + joined,)

    def read(values: list[Array], X: Array) -> Array:
        if values[-1].size % (X.shape[1] + joined):
            raise Raised(f"it holds {values[-1].size} coefficients for {X.shape[1]} features")
        table = as_table(values[-1], X.shape[1] + joined, transposed)
        if joined:
            table = np.roll(table, int(bool(last)), axis=0)
        else:
            intercept = values[0].reshape(1, -1) if len(values) == 2 else 0
            table = np.vstack([0 * table[:1] + intercept, table]).astype(np.result_type(table, np.float32))
        if scaling is _SCALINGS[0]:
            return table
        shift, scale = scaling(X)
        weights = table[1:] / scale[:, None]
        return np.vstack([table[0] - shift @ weights, weights])

    return Coefficients(
        tuple(part.expression for part in parts), read, joined or len(parts) == 2, scaling is not _SCALINGS[0]
    )
