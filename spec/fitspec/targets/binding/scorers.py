"""Finds the methods with which a fitted model scores itself: `score(X, y)`, `accuracy(X, y)`, `r2()`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from fitspec.targets.binding import layouts, vocabulary
from fitspec.targets.binding.layouts import Layout
from fitspec.targets.binding.metrics import METRICS
from fitspec.targets.binding.sites import Site
from fitspec.targets.estimator import Scorer
from fitspec.targets.host import Function


def of(trainer: Site, layout: Layout, holder: str, methods: Mapping[str, Function]) -> Iterator[Scorer]:
    """`layout` is the one in which it predicts. The targets may have to be shaped like its predictions."""
    for name, method in methods.items():
        kinds = [vocabulary.kind(text) for text in (name, *method.returns) if text.isidentifier()]
        measure = next((kind for kind in kinds if kind in METRICS), None)
        if kinds[0] not in (*METRICS, "scores") or measure == "confusion_matrix" or len(method.returns) != 1:
            continue
        site = Site(trainer.host, replace(method, script=()), settings=trainer.settings)
        for roles in site.readings(["X", "y", "threshold"], ["X", "y", "threshold"]):
            data = {"X", "y"} & {*roles.values()}
            if len(data) == 1 or not (data or measure) or method.variables or name.startswith("_"):
                continue
            X = layout.samples("np.insert(X_new, 0, 1, axis=1)", "X_new")
            ys = [replace(layout, y=form).labels("2") for form in dict.fromkeys([layout.y, "flat", "column"])]
            calls = (site.source(roles, {"X": X, "y": y, "threshold": "0.5"})[0] for y in ys)
            codes = (layouts.program(f"result = {call.replace('target', holder, 1)}") for call in calls)
            yield Scorer(
                name,
                measure,
                tuple(dict.fromkeys(codes)),
                bool(data),
                vocabulary.mentions(method.uses, "rounds"),
            )
            break
