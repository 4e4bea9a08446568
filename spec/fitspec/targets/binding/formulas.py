"""Predictions, losses and gradients under any name: try each layout until the values match a convention."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np

from fitspec.errors import Broken, Raised
from fitspec.oracles.families import LINEAR, LOGISTIC, SOFTMAX, Array, Family
from fitspec.strategies import single
from fitspec.targets.binding import layouts, recognition, tables, vocabulary
from fitspec.targets.binding.layouts import Layout
from fitspec.targets.binding.pieces import Piece, as_table, pieces
from fitspec.targets.binding.sites import Roles, Site, Unbound
from fitspec.targets.bound import Function, Shape, numbers

ROLES = (
    *("X", "y", "theta", "intercept", "prediction", "penalty", "inverse_penalty", "table"),
    *("m", "n", "classes", "threshold", "rate", "steps", "tolerance", "degree", "batch"),
)
_GUESSED = ("theta", "X", "y", "prediction", "intercept", "table", "penalty")
OPTIONAL = ("X", "y", "theta", "penalty", "inverse_penalty", "threshold")
_CONSTANTS = {"threshold": "0.5", "rate": "1.0", "steps": "1", "tolerance": "1e-12", "degree": "1"}
_RESPONSES = {
    LINEAR: ["(X @ theta)"],
    LOGISTIC: ["(1 / (1 + np.exp(-X @ theta)))", "(X @ theta)"],
    SOFTMAX: ["(np.exp(X @ theta) / np.exp(X @ theta).sum(axis=1, keepdims=True))", "(X @ theta)"],
}


@cache
def probes(family: Family, shape: Shape) -> list[tuple[Array, Array, Array]]:
    """Points whose m, n and number of classes all differ, so that no divisor can pass for another."""
    rng, found = np.random.default_rng(0), []
    for m, n, k in ((7, 5, 3), (11, 4, 6), (6, 3, 4)):
        X = rng.normal(0.5, 1, (m, shape.width or n))
        X[:, 0] = 1 if shape.ones else X[:, 0]
        theta = rng.uniform(0.3, 0.8, (X.shape[1], k)) * rng.choice([-1, 1], (X.shape[1], k))
        if family is SOFTMAX:
            found.append((single(theta), single(X), np.arange(m) % k))
        else:
            y = rng.normal(1, 2, m) if family is LINEAR else np.arange(m) % 3 == 0
            found.append((single(theta[:, 0]), single(X), single(y)))
    return found


class _Tried(NamedTuple):
    function: Function
    family: Family
    layout: Layout
    tier: int
    distance: float  # from the nearest convention
    plausible: bool

    @property
    def matrix(self) -> bool:
        return self.layout.container == "matrix"


@dataclass(frozen=True)
class Search:
    site: Site
    kind: str  # "prediction", "loss" or "gradient"
    families: list[Family]  # the likeliest first
    claimed: bool  # its name says that it is of this kind, so wrong values are a fault
    stepped: bool = False  # it returns θ after one step along the gradient

    def bind(self) -> Function:
        readings = list(filter(self._complete, self.site.readings(ROLES, OPTIONAL, _GUESSED)))
        # Beside `b`, `m` is a slope. Beside predictions or another θ, it is a count.
        readings.sort(key=lambda roles: ("intercept" not in roles.values(), not self._evident(roles)))
        # A lone unknown name is what the others leave over.
        clear = len(self.site.unnamed(ROLES)) <= (len(readings) == 1 and self.kind != "prediction")
        # Nor is it a guess which of two takes X and which y, since their shapes differ.
        clear |= (
            any({roles[slot] for slot in self.site.unnamed(ROLES)} <= {"X", "y"} for roles in readings[:1])
            and self.kind != "prediction"
        )
        named = clear and any(self._evident(roles) for roles in readings[:1])
        # `C` may be the strength itself.
        inverse = [roles for roles in readings[:1] if "inverse_penalty" in roles.values()]
        readings[1:1] = [{s: r.removeprefix("inverse_") for s, r in roles.items()} for roles in inverse]
        if not (readings or self.stepped):
            readings = list(self.site.guesses(["theta", "X", "y"][: 2 if self.kind == "prediction" else 3]))
        if not readings:
            raise Unbound(self.site.puzzle(ROLES))
        errors: list[Raised] = []
        tried: list[_Tried] = []
        # np.matrix comes last: its `*` can make code for one feature multiply matrices by accident.
        passes = [*((tier, False) for tier in range(5)), (0, True)][: None if named or self.claimed else 1]
        # A script that makes matrices itself most likely passes them.
        meant = [(0, True)] * ("numpy.matrix" in self.site.host.inventory.libraries)
        for (tier, matrix), family in product(dict.fromkeys(meant + passes), self.families):
            if not matrix and any(t.plausible and t.tier < tier and not t.matrix for t in tried):
                continue
            for layout, function in self._candidates(family, readings, tier, matrix, errors):
                try:
                    distance, function = recognition.recognise(self.site, function, family, probes)
                    # A row or a column has a side of 1, so a wrong divisor can pass for a sum.
                    sure = not function.convention.summed or (
                        layout.y not in ("row", "column") and layout.theta != "row"
                    )
                    if distance <= recognition.MATCH and (sure or (matrix and meant)):
                        return function
                    plausible = recognition.plausible(function, *probes(family, function.shape)[0])
                except Raised as error:
                    errors.append(error)
                else:
                    # With a slope and an intercept to hand, another reading counts only if it matches.
                    if layout.ones == "apart" or "intercept" not in readings[0].values():
                        tried.append(_Tried(function, family, layout, tier, distance, plausible))
        if named and self.claimed and not tried and errors and isinstance(errors[0], Broken):
            return self._plainly(readings[0])
        return self._nearest(tried, named and self.claimed, errors)

    def _plainly(self, roles: Roles) -> Function:
        """The first way to call it, for code that can run in none."""
        family, layout = self.families[0], Layout("apart" if "intercept" in roles.values() else "first")
        code = self._code(family, roles, layout, _RESPONSES[family][0]).replace("out = ", "result = ")
        penalty = float if {"penalty", "inverse_penalty"} & {*roles.values()} else None
        return Function(**self._identity(family), code=code, shape=layout.shape, penalty=penalty)

    def _identity(self, family: Family) -> dict[str, Any]:
        suffix = "predict" if self.kind == "prediction" else self.kind
        return self.site.identity(f"{family.name}_{suffix}".replace("softmax_predict", "logistic_predict"))

    def _nearest(self, tried: list[_Tried], claimed: bool, errors: list[Raised]) -> Function:
        """With no outright match, the call that its author most likely meant."""
        suspects = [t for t in tried if t.plausible]
        sums = [t for t in tried if t.distance <= recognition.MATCH]
        if sums and not any(
            t.layout.y == "flat" and t.layout.theta != "row" and t.family is sums[0].family for t in suspects
        ):
            return sums[0].function
        # A wrong value in an unusual layout more likely means a function that was not understood.
        usual = [
            t
            for t in tried
            if t.tier <= 2
            and t.layout.table == tables.JOINED
            and (t.layout.container != "list" or "numpy" not in self.site.host.inventory.libraries)
        ]
        usual = [t for t in usual if (t.family is LINEAR) == (self.families[0] is LINEAR)]
        if "sigmoid" in map(vocabulary.kind, self.site.function.uses):
            usual = [t for t in usual if t.family is not SOFTMAX or self.families[0] is SOFTMAX]
        if self.kind == "prediction" and vocabulary.mentions(self.site.function.uses, "rescales"):
            return self._scaled_by_its_batch(usual if claimed else [])
        suspects = [t for t in usual if t.plausible]
        if claimed and suspects:

            def oddness(t: _Tried) -> tuple[Any, ...]:
                unusual = (
                    t.matrix,
                    self.families.index(t.family),
                    t.layout.y == "signed",
                )
                return *unusual, t.distance <= recognition.MATCH, round(t.distance, 3)

            return min(suspects, key=oddness).function
        for t in usual[:1] if claimed and self.kind != "prediction" else ():
            if not recognition.pairs_rows(t.function, *probes(t.family, t.function.shape)[0]):
                return t.function  # it ignores y, or broadcasts it in every layout
        if self.site.unnamed(ROLES):
            raise Unbound(self.site.puzzle(ROLES))
        raise Unbound(str(errors[0]) if errors and not tried else "its values are not those of any operation")

    def _scaled_by_its_batch(self, tried: list[_Tried]) -> Function:
        """It may scale its rows in any way, unless the answer for one then depends on the others."""
        by_rows = [t for t in tried if t.layout.x == "rows" and t.layout.ones not in ("any", "first", "last")]
        for t in by_rows[:1]:
            theta, X, _ = probes(t.family, t.function.shape)[0]
            with suppress(Raised):
                if not np.allclose(t.function(theta, X)[:4], t.function(theta, X[:4]), rtol=1e-3):
                    return t.function
        raise Unbound("it scales its rows in a way of its own")

    def _evident(self, roles: Roles) -> bool:
        """A lone `a`, `k` or `m` could be anything. Beside an intercept, it is a slope.

        So could `data`, beside predictions.
        """
        slopes = (slot.parameter.name for slot, role in roles.items() if role == "theta")
        have = set(roles.values())
        return not {"table", "prediction"} <= have and (
            "intercept" in have or not {"a", "k", "m"} & set(slopes)
        )

    def _complete(self, roles: Roles) -> bool:
        have = set(roles.values()) | ({"X", "y"} if "table" in roles.values() else set())
        if "intercept" in have and "theta" not in have:
            return False
        if self.stepped and not {"theta", "rate"} <= have:
            return False
        if self.kind == "prediction":
            return {"theta", "X"} <= have and "prediction" not in have
        from_predictions = {"prediction", "y"} <= have and (self.kind == "loss" or "X" in have)
        return from_predictions or {"theta", "X", "y"} <= have

    def _candidates(
        self, family: Family, readings: list[Roles], tier: int, matrix: bool, errors: list[Raised]
    ) -> Iterator[tuple[Layout, Function]]:
        """The bindings that run on the first probe and return something of the right size."""
        for roles in readings[: 2 if tier > 1 else 6]:
            have = set(roles.values())
            ones = (
                ["any", "first", "last", "own first", "own last"]
                if {"X", "table"} & have
                else ["any", "first"]
            )
            seen: set[tuple[str, Shape]] = set()
            working, dead_ends = None, layouts.DeadEnds()
            for layout in layouts.tier(tier, family, have, self.site.containers, ones, self.site.keys):
                other_container = (
                    working not in (None, layout.container) or (layout.container == "matrix") != matrix
                )
                # One row of labels would pass for one sample of many classes.
                lone_row = layout.y == "row" and not {"X", "table"} & have and family is not self.families[0]
                if (
                    other_container
                    or lone_row
                    or layout in dead_ends
                    or (family is LOGISTIC and "hot" in layout.y)
                ):
                    continue
                for response in _RESPONSES[family][: 2 if "prediction" in have else 1]:
                    code = self._code(family, roles, layout, response)
                    if (code, layout.shape) in seen:
                        continue
                    seen.add((code, layout.shape))
                    direct = "prediction" in have and response == _RESPONSES[family][0]
                    try:
                        readers = list(self._readers(family, roles, layout, code))
                    except Raised as error:
                        errors.append(error)
                        dead_ends.note(layout, str(error))
                        break
                    dead_ends.note(layout)
                    for function in readers:
                        working = layout.container
                        traits = ["probabilities"] * direct + ["stepped"] * self.stepped
                        yield layout, replace(function, traits=frozenset(traits))

    def _code(self, family: Family, roles: Roles, layout: Layout, response: str) -> str:
        if family is SOFTMAX:
            response += ".T" * (layout.y == "one-hot columns" or layout.x == "columns")
        else:
            response += {"column": "[:, None]", "row": "[None, :]"}.get(layout.y, "")
        own = layout.ones in ("own first", "own last", "apart")
        values = _CONSTANTS | layout.parameters(family is SOFTMAX)
        values |= {
            "X": layout.samples("X", "X[:, 1:]"),
            "y": layout.labels("theta.shape[1]" if family is SOFTMAX else "2"),
            "table": layout.joined("X", "X[:, 1:]"),
            "prediction": layout.wrap(response),
            "penalty": "l2",
            "other penalty": "0.0",
            "inverse_penalty": "l2",
            "m": "len(X)",
            "batch": "len(X)",
            "n": "X.shape[1] - 1" if own else "X.shape[1]",
            "n other": "X.shape[1]" if own else "X.shape[1] - 1",
            "classes": "theta.shape[1]" if family is SOFTMAX else "2",
        }
        if self.kind == "prediction":
            values["y"] = "np.zeros(len(X))"
        if layout.x != "each":
            *setup, call = self.site.source(roles, values)
        else:
            *setup, call = self.site.source(
                roles, values | {"X": "x", "y": "0" if self.kind == "prediction" else "label"}
            )
            rows = (
                f"x in {values['X']}" if self.kind == "prediction" else f"x, label in zip({values['X']}, y)"
            )
            call = (
                f"[{call} for {rows}]"
                if self.kind == "prediction"
                else f"np.sum([{call} for {rows}], axis=0)"
            )
        renamed = ["theta = W"] * (family is SOFTMAX and self.kind != "prediction")
        return layouts.program(*renamed, *setup, f"out = {call}")

    def _readers(self, family: Family, roles: Roles, layout: Layout, code: str) -> Iterator[Function]:
        """One binding for each way to find the answer among what the code returns."""
        theta, X, y = probes(family, layout.shape)[0]
        off = 1e30 if "inverse_penalty" in roles.values() else 0.0
        first = "W" if family is SOFTMAX and self.kind != "prediction" else "theta"
        variables = {first: theta, "X": X, "y": y, "l2": off}
        returned = self.site.host.run(f"{code}\nresult = out", variables)
        found = list(pieces("out", returned, names=self.site.function.returns))
        found.sort(key=lambda piece: not vocabulary.suggests(piece.name, self.kind))
        size = {"prediction": len(X), "loss": 1, "gradient": theta.size}[self.kind]
        sizes: tuple[int, ...] = (size, size * theta[0].size) if self.kind == "prediction" else (size,)
        choices: list[tuple[Piece, ...]] = [(piece,) for piece in found if piece.value.size in sizes]
        if self.kind == "loss" and not choices and layout.x != "each":  # it may leave the sum to its caller
            rows = [piece for piece in found[:1] if piece.value.size == len(X)]
            choices = [
                (piece._replace(expression=f"{piece.expression}.sum()"),)
                for piece in rows
                if isinstance(returned, np.ndarray)
            ]
        if self.kind == "gradient" and layout.x == "vector":  # so may a gradient for one feature
            found = [
                Piece(f"np.sum({p.expression})", p.name, p.value.sum(keepdims=True))
                if p.value.shape == y.shape
                else p
                for p in found
            ]
        if self.kind == "gradient" and layout.ones != "any":
            sizes = (theta[0].size, theta[1:].size)
            choices += [
                pair for pair in permutations(found, 2) if (pair[0].value.size, pair[1].value.size) == sizes
            ]

        def read(result: Any, variables: Mapping[str, Any], paired: bool) -> Array:
            parts = [numbers(part) for part in (result if paired else [result])]
            like = variables[first]
            if self.kind != "gradient" or sum(part.size for part in parts) != like.size:
                return parts[0].squeeze() if self.kind == "loss" else parts[0].ravel()
            last = as_table(parts[-1], len(like) - len(parts) + 1, transposed=layout.theta == "row")
            whole = layout.restore(last) if len(parts) == 1 else np.vstack([parts[0].reshape(1, -1), last])
            whole = whole.reshape(like.shape).astype(np.float32 if parts[-1].dtype == np.float32 else float)
            return like - whole if self.stepped else whole

        penalty = None
        if {"penalty", "inverse_penalty"} & set(roles.values()):
            penalty = (lambda strength: 1 / (strength or 1e-30)) if off else (lambda strength: strength)
        for choice in choices:
            picked = ", ".join(piece.expression for piece in choice)
            yield Function(
                **self._identity(family),
                code=code.replace("out = ", "result = ") if picked == "out" else f"{code}\nresult = {picked}",
                shape=layout.shape,
                penalty=penalty,
                read=partial(read, paired=len(choice) > 1),
            )
