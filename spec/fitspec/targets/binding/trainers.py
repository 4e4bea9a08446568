"""Classes and functions that fit a model: find their knobs, and the layouts in which they run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from fitspec.errors import Raised
from fitspec.oracles.families import LINEAR, LOGISTIC, SOFTMAX, Array, Family, with_ones
from fitspec.strategies.problems import probe
from fitspec.targets.binding import layouts, vocabulary
from fitspec.targets.binding.fitted import Survey
from fitspec.targets.binding.recipes import OPTIONAL, ROLES, Recipe
from fitspec.targets.binding.sites import Site, Unbound
from fitspec.targets.bound import Shape
from fitspec.targets.estimator import Coefficients, Estimator, gentle

MOST_ALTERNATIVES = 5


@dataclass
class Search:
    site: Site
    families: list[Family]  # the likeliest first
    errors: list[str] = field(default_factory=list)

    def bind(self) -> Estimator:
        """The likeliest binding. The others that run are its `alternatives`, found only if they are needed."""
        found = chain.from_iterable(map(self._bindings, self.families))
        first = next(found, None)
        if first is None:
            raise Unbound(self.errors[0] if self.errors else "no fitted parameters or predictions were found")
        first.alternatives = islice(found, MOST_ALTERNATIVES)
        return first

    def _bindings(self, family: Family) -> Iterator[Estimator]:
        readings = [roles for roles in self.site.readings(ROLES, OPTIONAL) if Recipe.complete(roles)]
        if not readings:
            raise Unbound(self.site.puzzle(ROLES))
        model = LINEAR if family is LINEAR else LOGISTIC
        doubtful: list[Estimator] = []
        for m, n, shrink in ((48, 6, 1), (9, 4, 4)):  # the second is gentle enough for a fixed, large rate
            for tier in (0, 1):
                X, y = probe(model, m, 1 if tier else n)
                seen: list[Any] = []
                for recipe in self._recipes(family, readings[:4], tier):
                    for estimator in self._read(recipe, model, X / shrink, y):
                        mark = self._fingerprint(estimator, X / shrink, y)
                        if mark is None:
                            doubtful.append(estimator)
                        elif mark not in seen:
                            seen.append(mark)
                            yield estimator
                if seen:
                    return
        yield from doubtful[:1]

    def _recipes(self, family: Family, readings: list[Any], tier: int) -> Iterator[Recipe]:
        for roles in readings:
            have = {"y", *roles.values()}
            takes_theta = "theta" in have
            ones = ["first", "last"]
            own = ["own first", "own last"][: 1 + takes_theta]
            ones = own + ones if self.site.owner and not takes_theta else ones + own
            tiers = layouts.tiers(family, have, self.site.host.inventory.libraries, ones)
            for layout in tiers[tier] if tier < len(tiers) else ():
                for helpers in Recipe.helper_choices(self.site, roles):
                    yield Recipe(self.site, roles, layout, family is SOFTMAX and takes_theta, helpers)

    def _read(self, recipe: Recipe, family: Family, X: Array, y: Array) -> list[Estimator]:
        try:
            recipe = recipe.with_attributes(X, y)
            knobs = {k: v for k, v in gentle(family, X).items() if k in recipe.knobs}
            survey = Survey(
                self.site,
                family,
                recipe.layout,
                X,
                recipe.source(frozenset(knobs)),
                {"X": X, "y": y, **knobs},
            )
        except Raised as error:
            self.errors.append(str(error))
            return []
        readings: list[Coefficients | None] = [*survey.coefficients()]
        if not readings and set(survey.queries) - {"label"} and recipe.layout.ones not in ("first", "last"):
            readings = [None]
        found = []
        for coefficients in readings[:12]:
            with suppress(Raised):
                found += self._estimators(recipe, survey, coefficients, X, y)
        return [estimator for _, estimator in sorted(found, key=lambda pair: pair[0])][:3]

    def _estimators(
        self, recipe: Recipe, survey: Survey, coefficients: Coefficients | None, X: Array, y: Array
    ) -> list[tuple[float, Estimator]]:
        """The estimator with its loss on the probe; two of them if its columns can be read in two ways."""
        family, site = survey.family, self.site
        if coefficients:
            recipe = recipe.repeated(coefficients.expressions)

        def build(recipe: Recipe, one_vs_rest: bool = False) -> Estimator:
            return Estimator(
                **site.identity("LinearRegression" if family is LINEAR else "LogisticRegression"),
                code=recipe.source(frozenset({"rate", "steps"} & set(recipe.knobs))),
                shape=Shape(True, recipe.layout.shape.width),
                family=family,
                source=recipe.source,
                knobs=recipe.knobs,
                coefficients=coefficients,
                queries=survey.queries,
                history=survey.history(),
                unanswered=survey.unanswered,
                one_vs_rest=one_vs_rest,
                inverse_penalty="inverse_penalty" in recipe.roles.values(),
                penalty_is_plain=recipe.penalty_is_plain,
                optional_intercept=any(
                    vocabulary.is_a(s.parameter.name, "intercept_option")
                    for s in site.slots
                    if not s.parameter.required
                ),
                exposes=frozenset(survey.state),
                is_class=site.owner is not None,
            )

        def loss(recipe: Recipe, **knobs: float) -> float:
            try:
                theta = build(recipe).fit(X, y, **(gentle(family, X) | knobs)).estimate
            except Raised:
                if knobs:
                    return np.inf
                raise
            return float(np.nan_to_num(family.loss(theta, with_ones(X), y), nan=np.inf))

        # `alpha` is a penalty if next to none of it gives a better fit than none of a rate could.
        # `C` is the strength itself if a small one gives the better fit.
        if other := recipe.recast("rate", "penalty"):
            idle = family.loss(np.zeros(X.shape[1] + 1), with_ones(X), y)
            tiny = loss(recipe, rate=1e-9)
            recipe = other if tiny < 0.95 * idle and tiny <= loss(recipe) + 1e-6 * idle else recipe
        if other := recipe.recast("inverse_penalty", "penalty"):
            recipe = other if loss(other, penalty=1e-9) < loss(recipe, penalty=1e-9) else recipe
        estimators = [build(recipe)]
        if (
            coefficients
            and coefficients.read([survey.value(e) for e in coefficients.expressions], X).shape[1] == 2
        ):
            estimators.append(build(recipe, one_vs_rest=True))
        for estimator in estimators:
            try:
                estimator.fit(X, y, **(gentle(family, X) | {"steps": 1}))
            except Raised:  # it reports progress every steps // 10 steps
                estimator.fewest_steps = 100
        score = loss(recipe)
        return [(score, estimator) for estimator in estimators]

    def _fingerprint(self, estimator: Estimator, X: Array, y: Array) -> Any:
        """What tells this binding from others; None if it shows the marks of a wrong layout.

        In the right layout it matters which target goes with which row, and the last column counts.
        """
        knobs = gentle(estimator.family, X)
        try:
            shifted = estimator.fit(X, np.roll(y, 1), **knobs).estimate
            model = estimator.fit(X, y, **knobs)
            theta, history = (
                model.estimate,
                estimator.history and model.evaluate(f"result = {estimator.history}"),
            )
        except Raised:
            return None
        size = np.abs(theta).max()
        if not size < 1e6 or np.abs(shifted - theta)[-1] <= 1e-6 * size:
            return None
        last = np.ravel(history)[-1:] if estimator.history else []
        return (
            [f"{value:.5g}" for value in (*theta, *last)],
            estimator.unanswered is None,
            len(estimator.queries),
        )
