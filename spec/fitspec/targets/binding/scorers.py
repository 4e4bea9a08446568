"""Finds the methods with which a fitted model scores itself: `score(X, y)`, `accuracy(X, y)`, `r2()`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from fitspec.targets.binding import calls, casting, layouts, vocabulary
from fitspec.targets.binding.layouts import Layout
from fitspec.targets.binding.metrics import METRICS
from fitspec.targets.binding.sites import Site
from fitspec.targets.estimator import Scorer
from fitspec.targets.host import Function


def of(trainer: Site, layout: Layout, holder: str, methods: Mapping[str, Function]) -> Iterator[Scorer]:
    """`layout` is the one in which it predicts. The targets may have to be shaped like its predictions."""
    for name, method in methods.items():
        kind = vocabulary.kind(name)
        if kind not in (*METRICS, "scores") or name.startswith("_") or method.variables:
            continue
        site = Site(trainer.host, method, settings=trainer.settings)
        for roles in casting.readings(site, ["X", "y", "threshold"], ["X", "y", "threshold"]):
            data = {"X", "y"} & {*roles.values()}
            if len(data) == 1:
                continue
            X = layout.samples("np.insert(X_new, 0, 1, axis=1)", "X_new")
            ys = [replace(layout, y=form).labels("2") for form in dict.fromkeys([layout.y, "flat", "column"])]
            texts = (calls.source(site, roles, {"X": X, "y": y, "threshold": "0.5"})[0] for y in ys)
            codes = [layouts.program(f"result = {call.replace('target', holder, 1)}") for call in texts]
            for item, measure in _measures(method):
                if data or measure:
                    ways = tuple(dict.fromkeys(code + item for code in codes))
                    yield Scorer(name, measure, ways, bool(data), vocabulary.mentions(method.uses, "rounds"))
            break


def _measures(method: Function) -> Iterator[tuple[str, str | None]]:
    """Where each score is in what it returns, and the measure that its name promises, if any."""

    def promised(*names: str) -> str | None:
        kinds = (vocabulary.kind(name) for name in names if name.isidentifier())
        return next((kind for kind in kinds if kind in METRICS), None)

    if len(method.returns) == 1 and method.returns[0].startswith("{"):
        keys = re.findall(r"[{ ]'(\w+)':", method.returns[0])
        yield from ((f"[{key!r}]", kind) for key in keys if (kind := promised(key)))
    elif len(method.returns) == 1:
        call = re.fullmatch(r"(?:\w+\.)*(\w+)\(.*\)", method.returns[0])  # `return r2_score(…)`
        yield "", promised(method.name, call[1] if call else method.returns[0])
    else:
        yield from ((f"[{i}]", kind) for i, name in enumerate(method.returns) if (kind := promised(name)))
