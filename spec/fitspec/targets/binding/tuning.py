"""Turns a recipe that runs into an estimator, by trying what its knobs do."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitspec.errors import Raised
from fitspec.oracles.families import LINEAR, Array, Family, with_ones
from fitspec.targets.binding import coefficients, variants, vocabulary
from fitspec.targets.binding.recipes import Recipe
from fitspec.targets.binding.survey import Survey
from fitspec.targets.bound import Shape
from fitspec.targets.estimator import Coefficients, Estimator, gentle


@dataclass(frozen=True)
class Reading:
    """One way to read a fit's parameters, with which the knobs' meanings can be tried out."""

    survey: Survey
    where: Coefficients | None
    y: Array

    def estimators(self, recipe: Recipe) -> list[tuple[float, Estimator]]:
        """The estimator and its loss on the probe; two of them if its two columns can be read in two ways."""
        survey, where = self.survey, self.where
        recipe = self._rate_or_penalty(self._on_every_row(self._without_idle_knobs(recipe)))
        recipe = self._switched_on(self._strength_or_inverse(self._at_a_steady_rate(recipe)))
        if (
            where
            and variants.can_repeat(recipe)
            and (variants.seems_one_step(recipe) or self._takes_one_pass(recipe))
        ):
            recipe = variants.repeated(recipe, where.expressions)
        estimator = self._build(recipe)
        if np.isinf(self._loss(recipe, steps=1)):  # it reports progress every steps // 10 steps
            estimator.fewest_steps = 100
        estimator.shape = replace(estimator.shape, fewest_features=self._fewest_features(estimator))
        estimators = [estimator]
        if where and coefficients.table(survey, where).shape[1] == 2:
            estimators.append(replace(estimator, one_vs_rest=True, memo={}))
        loss = self._loss(recipe)
        # Only a fit that is well on its way tells one scaling from another.
        if where and (where.rescaled or (estimator.rescales and not survey.interview.answers)):
            rate = self._knobs()["rate"]
            loss = min(self._loss(recipe, steps=200, rate=times * rate) for times in (1, len(self.y)))
        return [(loss, estimator) for estimator in estimators]

    def _fewest_features(self, estimator: Estimator) -> int:
        """Code that takes any number of features may still note `w[2]` as it goes."""
        highest = max(self.survey.site.function.usage.indices, default=0)
        try:
            if highest and not estimator.shape.width:
                estimator.fit(self.survey.X[:, :1], self.y, **self._knobs())
        except Raised as error:
            return 1 + highest * (error.kind == "IndexError")
        return 1

    def _without_idle_knobs(self, recipe: Recipe) -> Recipe:
        """A constant's name may mislead, and a single step has no use for its class's count."""
        if "cut short" in recipe.site.function.usage.marks:
            return recipe
        for slot, role in list(recipe.roles.items()):
            doubtful = slot.place == "constant" or (
                role == "steps" and recipe.site.is_for_another_method(slot)
            )
            if (
                doubtful
                and role in ("rate", "steps")
                and self._loss(recipe) == self._loss(recipe, **{role: 1})
            ):
                recipe = variants.without(recipe, role)
        return recipe

    def _on_every_row(self, recipe: Recipe) -> Recipe:
        whole = variants.on_every_row(recipe)
        return whole if whole and self._loss(whole) not in (np.inf, self._loss(recipe)) else recipe

    def _rate_or_penalty(self, recipe: Recipe) -> Recipe:
        """At next to no rate, a fit ignores its targets. If it does not, `alpha` is the penalty."""
        other = variants.recast(recipe, "rate", "penalty")
        if not other or variants.may_not_stop(recipe):
            return other if other and vocabulary.says(self.survey.site.name, "penalised") else recipe
        estimator, knobs = self._build(recipe), self._knobs(rate=1e-12)
        first, shifted = (estimator.fit(self.survey.X, y, **knobs) for y in (self.y, np.roll(self.y, 1)))
        theta = first.estimate
        effect, noise = (np.abs(theta - fit.estimate).max() for fit in (shifted, first.refitted()))
        return other if effect > 1e-4 + 10 * noise else recipe

    def _at_a_steady_rate(self, recipe: Recipe) -> Recipe:
        steady = list(variants.without_decay(recipe))
        return min([recipe, *steady], key=self._loss) if steady else recipe

    def _strength_or_inverse(self, recipe: Recipe) -> Recipe:
        """`C` is the strength if a small one fits better. One that cannot be zero may be an inverse."""
        if other := variants.recast(recipe, "inverse_penalty", "penalty"):
            # It may return its start until a validation, hundreds of steps on, finds something better.
            idle = self._loss(recipe, penalty=1e-9) == self._loss(other, penalty=1e-9)
            longer = {"steps": 1000} if idle else {}
            return min(recipe, other, key=lambda each: self._loss(each, penalty=1e-9, **longer))
        other = variants.recast(recipe, "penalty", "inverse_penalty")
        if other and (recipe.floor or np.isinf(self._loss(recipe, penalty=0.0))):
            return min(replace(recipe, floor=True), other, key=lambda each: self._loss(each, penalty=0.0))
        return recipe

    def _switched_on(self, recipe: Recipe) -> Recipe:
        """The strength may count only once another option is on."""
        options = list(variants.switched_on(recipe))
        for each in [recipe, *options] if options else ():
            if self._loss(each, penalty=0.5) != self._loss(each, penalty=0.25):
                return each
        return recipe

    def _takes_one_pass(self, recipe: Recipe) -> bool:
        """Whether, from zero and at a tiny rate, a call moves the loss no more than one step or epoch."""
        family, X, rate = self.survey.family, with_ones(self.survey.X), 1e-5
        if variants.may_not_stop(recipe):
            return False
        zero = np.zeros(X.shape[1])
        drop = family.loss(zero, X, self.y) - self._loss(recipe, rate=rate)
        multiple = drop / rate / np.sum(family.gradient(zero, X, self.y) ** 2)
        summed = np.isclose(abs(multiple), [len(X), 2 * len(X)], rtol=0.01).any()
        return "theta" in recipe.roles.values() and bool(summed or 0 < abs(multiple) <= 2.02)

    def _knobs(self, **knobs: float) -> dict[str, Any]:
        return gentle(self.survey.family, self.survey.X, self.survey.steps or 1) | knobs

    def _loss(self, recipe: Recipe, **knobs: float) -> float:
        family, X = self.survey.family, self.survey.X
        try:
            theta = self._build(recipe).fit(X, self.y, **self._knobs(**knobs)).estimate
        except Raised:
            return np.inf
        return float(np.nan_to_num(family.loss(theta, with_ones(X), self.y), nan=1e300))

    def _build(self, recipe: Recipe) -> Estimator:
        survey = self.survey
        return replace(
            untried(recipe, survey.family),
            unsure=coefficients.loose_end(survey, self.where) if self.where else coefficients.curve(survey),
            coefficients=self.where,
            queries=survey.interview.queries,
            history=survey.history(),
            scorers=survey.scorers,
            unanswered=survey.interview.unanswered,
            exposes=frozenset(survey.state),
        )


def untried(recipe: Recipe, family: Family) -> Estimator:
    """What is known before it has run."""
    site = recipe.site
    return Estimator(
        **site.identity("LinearRegression" if family is LINEAR else "LogisticRegression"),
        code=recipe.source(frozenset({"rate", "steps"} & set(recipe.knobs))),
        shape=Shape(True, recipe.layout.shape.width),
        family=family,
        results=site.results,
        source=recipe.source,
        knobs=recipe.knobs,
        inverse_penalty="inverse_penalty" in recipe.roles.values(),
        penalty_is_off=bool(recipe.switch),
        penalty_is_plain=recipe.penalty_is_plain,
        penalty_is_decay=recipe.penalty_is_decay,
        rate_is_plain=recipe.rate_is_plain,
        optional_intercept=recipe.optional_intercept,
        holds_out=not recipe.holds_none_out and vocabulary.mentions(site.function.uses, "holds_out"),
        rescales=vocabulary.mentions(site.function.uses, "rescales"),
        multiclass=any(vocabulary.family(name) == "softmax" for name in site.name.split(".")),
        is_class=site.owner is not None,
    )
