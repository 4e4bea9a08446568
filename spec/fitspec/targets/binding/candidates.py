"""The ways to call a prediction, a loss or a gradient, and to find the answer in what it returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import permutations
from typing import Any

import numpy as np

from fitspec.errors import Raised
from fitspec.oracles.families import LINEAR, LOGISTIC, SOFTMAX, Array, Family
from fitspec.strategies import single
from fitspec.targets.binding import calls, layouts, vocabulary
from fitspec.targets.binding.layouts import Layout
from fitspec.targets.binding.pieces import Piece, as_table, pieces
from fitspec.targets.binding.sites import Roles, Site
from fitspec.targets.bound import Function, Shape, numbers

_CONSTANTS = {"threshold": "0.5", "rate": "1.0", "steps": "1", "tolerance": "1e-12", "degree": "1"}
_CONSTANTS |= {"mix": "0.0", "temperature": "1.0", "any unread": "1", "any ignored": "None"}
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


@dataclass(frozen=True)
class Candidates:
    site: Site
    kind: str  # "prediction", "loss" or "gradient"
    stepped: bool = field(default=False, kw_only=True)  # it returns θ after one step along the gradient

    def running(
        self,
        family: Family,
        likeliest: bool,
        readings: list[Roles],
        tier: int,
        matrix: bool,
        errors: list[Raised],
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
                lone_row = layout.y == "row" and not {"X", "table"} & have and not likeliest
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
                        dead_ends.note(layout, error)
                        break
                    dead_ends.note(layout)
                    for function in readers:
                        working = layout.container
                        traits = ["probabilities"] * direct + ["stepped"] * self.stepped
                        yield layout, replace(function, traits=function.traits.union(traits))

    def _code(self, family: Family, roles: Roles, layout: Layout, response: str) -> str:
        if family is SOFTMAX:
            response += ".T" * (layout.y == "one-hot columns" or layout.x == "columns")
        else:
            response += {"column": "[:, None]", "row": "[None, :]"}.get(layout.outline.y, "")
        own = layout.adds_ones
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
        values |= {"held_X": values["X"], "held_y": values["y"]}
        if layout.x != "each":
            *setup, call = calls.source(self.site, roles, values)
        else:
            *setup, call = calls.source(
                self.site, roles, values | {"X": "x", "y": "0" if self.kind == "prediction" else "label"}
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
        if self.kind == "gradient" and layout.x == "vector":  # it may leave the sum to its caller
            found = [piece.summed() if piece.value.shape == y.shape else piece for piece in found]
        size = {"prediction": len(X), "loss": 1, "gradient": theta.size}[self.kind]
        sizes: tuple[int, ...] = (size, size * theta[0].size) if self.kind == "prediction" else (size,)
        choices: list[tuple[Piece, ...]] = [(piece,) for piece in found if piece.value.size in sizes]
        if self.kind == "loss" and not choices and layout.x != "each":  # so may a loss
            rows = [piece for piece in found[:1] if piece.value.size == len(X)]
            choices = [(piece.summed(),) for piece in rows if isinstance(returned, np.ndarray)]
        others = [p for p in found if p.value.size in {1, theta[0].size} - {theta.size}]
        if self.kind == "gradient" and any(vocabulary.says(p.name, "intercept") for p in others):
            choices = []  # the intercept's part must not go unchecked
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
            rows, transposed = len(like) - len(parts) + 1, layout.theta == "row"
            last = parts[-1].reshape(-1, rows) if transposed and parts[-1].ndim == 1 else parts[-1]
            last = as_table(last, rows, transposed)
            whole = layout.restore(last) if len(parts) == 1 else np.vstack([parts[0].reshape(1, -1), last])
            whole = whole.reshape(like.shape).astype(np.float32 if parts[-1].dtype == np.float32 else float)
            return like - whole if self.stepped else whole

        penalty = None
        if {"penalty", "inverse_penalty"} & set(roles.values()):
            penalty = (lambda strength: 1 / (strength or 1e-30)) if off else (lambda strength: strength)
        for choice in choices:
            picked = ", ".join(piece.expression for piece in choice)
            by_rows = layout.x == "each" or (len(choice) == 1 and choice[0].by_rows)
            yield Function(
                **self._identity(family),
                code=code.replace("out = ", "result = ") if picked == "out" else f"{code}\nresult = {picked}",
                shape=layout.shape,
                penalty=penalty,
                traits=frozenset(["by rows"] * by_rows),
                read=partial(read, paired=len(choice) > 1),
            )

    def plainly(self, family: Family, roles: Roles) -> Function:
        """The first way to call it, for code that can run in none."""
        layout = Layout("apart" if "intercept" in roles.values() else "first")
        code = self._code(family, roles, layout, _RESPONSES[family][0]).replace("out = ", "result = ")
        penalty = float if {"penalty", "inverse_penalty"} & {*roles.values()} else None
        return Function(**self._identity(family), code=code, shape=layout.shape, penalty=penalty)

    def _identity(self, family: Family) -> dict[str, Any]:
        suffix = "predict" if self.kind == "prediction" else self.kind
        return self.site.identity(f"{family.name}_{suffix}".replace("softmax_predict", "logistic_predict"))
