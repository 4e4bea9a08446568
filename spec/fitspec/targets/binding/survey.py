"""One fit, looked over: the arrays that it returns or keeps, and the methods that it offers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from fitspec.oracles.families import LINEAR, Array, Family
from fitspec.targets.binding import scorers, vocabulary
from fitspec.targets.binding.layouts import Layout
from fitspec.targets.binding.pieces import Piece, pieces
from fitspec.targets.binding.queries import Interview
from fitspec.targets.binding.sites import Site
from fitspec.targets.bound import Call
from fitspec.targets.estimator import FEW_STEPS, History
from fitspec.targets.host import Function, Parameter

_PROPERTIES = ["coef_", "intercept_", "classes_", "params", "weights", "bias", "theta", "predict"]
_SURVEY = f"""model = theta = None
{{}}
own = describe(model, {_PROPERTIES})
place = "[0]" * (type(fitted) is tuple and len(fitted) > 0 and hasattr(fitted[0], "predict"))
other = describe(None if fitted is model else fitted[0] if place else fitted, {_PROPERTIES})
result = [None if fitted is model else fitted, own, other, place, theta, [{{}}]]"""


def _is_result(name: str) -> bool:
    return bool(vocabulary.roles(name, ["theta", "intercept"])) or vocabulary.is_a(name, "history")


class Survey:
    def __init__(self, site: Site, family: Family, layout: Layout, fit: Call) -> None:
        self.site, self.family, self.layout = site, family, layout
        self.X: Array = fit.variables["X"]
        self.steps: int | None = fit.variables.get("steps")
        names = [s.parameter.name for s in site.slots if s.place == "script"]
        kept = {f"{site.script}[{n!r}]": n for n in names if vocabulary.roles(n, ["theta", "intercept"])}
        code = _SURVEY.format(fit.code, ", ".join(kept))
        returned, own, other, place, start, variables = site.host.run(code, fit.variables)
        if "local_variables(" in fit.code:
            returned = {name: value for name, value in returned.items() if _is_result(name)}
        holder, found = (f"fitted{place}", other) if "predict" in other["state"] else ("model", own)
        self.state: Mapping[str, Any] = found["state"]
        # Training leaves no parameter at a whole number other than zero.
        self.constants = {
            name
            for name, value in self.state.items()
            if type(value) in (int, float) and value and value % 1 == 0
        }
        self.returned = list(pieces("fitted", returned, "theta", site.function.returns))
        if isinstance(returned, list) and len(returned) >= FEW_STEPS and not self.returned:  # a path of pairs
            self.returned = list(pieces("fitted[-1]", returned[-1], "theta"))
        paths = [piece for piece in self.returned if piece.value.ndim >= 2 and len(piece.value) >= FEW_STEPS]
        paths = [piece for piece in paths if len(piece.value) != len(self.X)]
        self.returned += [Piece(f"{path.expression}[-1]", path.name, path.value[-1]) for path in paths]
        self.returned += [*self._class_by_class()]
        self.pieces = list(self.returned)
        for name, value in self.state.items():
            self.pieces += pieces(f"{holder}.{name}", value, name.rpartition(".")[2])
        for (expression, name), value in zip(kept.items(), variables, strict=True):
            self.pieces += pieces(expression, value, name)
        # It may have changed θ in place, though not an intercept that was passed as a number.
        if start is not None and np.any(start) and (layout.ones != "apart" or start.ndim > 1):
            self.pieces.append(Piece("theta", "theta", start))
        forwarded = {"predict": Function("predict", (Parameter("X"),))} if "predict" in self.state else {}
        self.interview = Interview(site, family, layout, self.X, holder, forwarded | found["methods"])
        self.scorers = tuple(scorers.of(site, self.interview.asked_in, holder, found["methods"]))

    def _class_by_class(self) -> Iterator[Piece]:
        """A general optimiser returns a table of weights as one vector, which may run along either side."""
        n = self.X.shape[1]
        for piece in self.returned if self.family is not LINEAR else ():
            if piece.value.shape in ((2 * n,), (2 * n + 2,)) and not vocabulary.is_a(piece.name, "history"):
                expression = f"np.reshape({piece.expression}, (len(np.unique(y)), -1))"
                yield Piece(expression, piece.name, piece.value.reshape(2, -1))

    def built_in_classes(self) -> int | None:
        """The count of classes, above two, if its code fixes that as a side of its weights."""
        n = self.X.shape[1]
        sizes = {size for function in self.site.code for size in function.usage.sizes} - {0, 1, 2, n, n + 1}
        shapes = {tuple(sorted(p.value.shape)) for p in self.pieces if vocabulary.has_role(p.name, "theta")}
        tables = (k for k in sizes for rows in (n, n + 1) if tuple(sorted((k, rows))) in shapes)
        return next(tables, None) if self.family is not LINEAR else None

    def history(self) -> History | None:
        """A list of errors, with an entry for each step, may be its losses too."""
        found = []
        for piece in self.pieces:
            named = vocabulary.is_a(piece.name, "history")
            stepwise = self.steps is not None and abs(piece.value.size - self.steps) <= 1
            fits = named or (stepwise and vocabulary.is_a(piece.name, "vague_history"))
            if fits and not vocabulary.is_a(piece.name, "not_history") and piece.value.squeeze().ndim <= 1:
                found.append(
                    (
                        (not named, not piece.value.ndim, "mse" in piece.name),
                        History(piece.expression, vague=not named),
                    )
                )
        return min(found, key=lambda pair: pair[0])[1] if found else next(self._shown_losses(), None)

    def _shown_losses(self) -> Iterator[History]:
        for name, stale, source in self.site.function.usage.shown if self.steps else ():
            is_loss = (
                vocabulary.kind(source) in ("loss", "mean_squared_error")
                if source
                else vocabulary.is_a(name, "history")
            )
            if is_loss and not (vocabulary.is_a(name, "not_history") or vocabulary.says(source, "penalty")):
                yield History(f"fitted.get({name!r}, [])", vague=False, local=True, stale=stale)
