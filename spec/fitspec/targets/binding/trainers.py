"""Classes and functions that fit a model: find the layouts in which they run, and what their knobs do."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product
from typing import Any

import numpy as np

from fitspec.errors import Broken, Raised
from fitspec.oracles.families import LINEAR, LOGISTIC, SOFTMAX, Array, Family, with_ones
from fitspec.strategies.problems import probe
from fitspec.targets.binding import coefficients, layouts, vocabulary
from fitspec.targets.binding.recipes import GUESSED, OPTIONAL, ROLES, Recipe
from fitspec.targets.binding.sites import Roles, Site, Unbound
from fitspec.targets.binding.survey import Survey
from fitspec.targets.bound import Call, Shape, numeric
from fitspec.targets.estimator import FEW_STEPS, Coefficients, Estimator, gentle

MOST_READINGS = 6
MOST_ALTERNATIVES = 6


@dataclass
class Search:
    site: Site
    families: list[Family]  # the likeliest first
    watched: bool = False  # its result is to be read from its local variables
    errors: list[Raised] = field(default_factory=list)
    ran: bool = False  # some call to it has returned

    def bind(self) -> Estimator:
        """The likeliest binding. The others that run are its `alternatives`, found only when needed."""
        site = self.site
        vague = vocabulary.says(site.function.name, "vague")
        unknown = [role for role in GUESSED if not (vague and role in ("X", "y", "table"))]
        readings = list(
            islice(filter(Recipe.complete, site.readings(ROLES, OPTIONAL, unknown)), MOST_READINGS)
        )
        if not readings:  # an optional `data` may hold y too
            readings = list(islice(filter(Recipe.complete, site.readings(ROLES, OPTIONAL[1:], unknown)), 1))
        readings += [roles | apart for roles in readings[:1] for apart in _optional_starts(site, roles)]
        readings.sort(key=lambda roles: "intercept" not in roles.values())  # beside `b`, `m` is a slope
        pairs = [
            (f, r)
            for f, r in product(self.families, readings)
            if f is not LINEAR or "classes" not in r.values()
        ]
        found = chain.from_iterable(self._bindings(*pair) for pair in pairs)
        first = next(found, None) or self._broken(readings)
        if first is None:
            problem = str(self.errors[0]) if self.errors and not self.ran else "it keeps no parameters"
            raise Unbound(site.puzzle(ROLES) if site.unnamed(ROLES) or not readings else problem)
        first.alternatives = islice(found, MOST_ALTERNATIVES)
        return first

    def _doubt(self, roles: Roles) -> str | None:
        """Two unknown names that turn out to take X and y are no guess. Any other is."""
        site = self.site
        if any(roles[slot] not in ("X", "y") for slot in site.unnamed(ROLES)):
            return site.puzzle(ROLES)
        if self.watched:
            return "it does not return or keep its parameters"
        supplied = {"file", "solver"} & {*roles.values()}
        supplied |= {role for slot, role in roles.items() if slot.place == "script" and role.startswith("n")}
        return "what it needs had to be guessed" if supplied or site.bare else None

    def _broken(self, readings: list[Roles]) -> Estimator | None:
        """The plainest call, if no call runs and that one fails in a way that is not the caller's doing."""
        if self.ran or self.site.unnamed(ROLES) or not self.errors or self._doubt(readings[0]):
            return None
        family = LINEAR if self.families[0] is LINEAR else LOGISTIC
        for recipe in islice(self._recipes(family, readings[0], 0), 1):
            estimator = _estimator(recipe, family)
            try:
                estimator.fit(*probe(family, 48, 6))
            except Raised as error:
                return estimator if isinstance(error, Broken) else None
        return None

    def _bindings(self, family: Family, roles: Roles) -> Iterator[Estimator]:
        """Those of the first tier of layouts that has clear ones; failing that, the least doubtful."""
        model = LINEAR if family is LINEAR else LOGISTIC
        guessed = self._doubt(roles)
        doubtful: list[tuple[bool, Estimator]] = []
        # The second probe is gentle enough for a large rate that cannot be changed.
        for (m, n, shrink), tier in product(((48, 6, 1), (13, 4, 4)), range(4)):
            X, y = probe(model, m, tier or n)
            seen: list[Any] = []
            dead_ends = layouts.DeadEnds()
            for recipe in self._recipes(family, roles, tier):
                for estimator in self._read(recipe, model, X / shrink, y, dead_ends):
                    mark = _fingerprint(
                        estimator,
                        X / shrink,
                        y,
                        (recipe.layout.x, recipe.layout.y, recipe.layout.container)
                        == ("rows", "flat", "array"),
                    )
                    clear = mark and not (estimator.unsure or estimator.unanswered)
                    plain = not tier and recipe.is_plain and self._surely_trains(estimator, X / shrink, y)
                    odd = not (mark or plain) and "no way to call it gave a sensible fit"
                    estimator.unsure = guessed or estimator.unsure or odd or None
                    if not clear:
                        doubtful.append((mark is None, estimator))
                    elif mark not in seen:
                        seen.append(mark)
                        yield estimator
            if seen or (tier == 3 and not all(odd for odd, _ in doubtful)):
                break
        if not seen:
            ranked = sorted(doubtful, key=lambda pair: pair[0])
            yield from (estimator for odd, estimator in ranked[:3] if not odd or estimator is ranked[0][1])

    def _surely_trains(self, estimator: Estimator, X: Array, y: Array) -> bool:
        """What leaves its parameters at zero is a trainer only if its name leaves no doubt."""
        with suppress(Raised):
            moved = estimator.fit(X, y, **estimator.gentle(X)).estimate.any()
            return bool(moved) or vocabulary.says(self.site.function.name, "trains")
        return True

    def _recipes(self, family: Family, roles: Roles, tier: int) -> Iterator[Recipe]:
        have = {"y", *roles.values()}
        takes_theta = "theta" in have
        given, own = ["first", "last"], ["own first", "own last"][: 1 + takes_theta]
        ones = own + given if self.site.owner and not takes_theta else given + own
        for layout in layouts.tier(tier, family, have, self.site.containers, ones, self.site.keys):
            for helpers in Recipe.helper_choices(self.site, roles, family is not LINEAR):
                yield Recipe(
                    self.site, roles, layout, family is SOFTMAX and takes_theta, helpers, watched=self.watched
                )

    def _read(
        self, recipe: Recipe, family: Family, X: Array, y: Array, dead_ends: layouts.DeadEnds
    ) -> list[Estimator]:
        """An estimator for each way to read the fit's parameters, the one with the lowest loss first."""
        if recipe.layout in dead_ends and not recipe.helpers:
            return []
        try:
            recipe = recipe.with_attributes(X, y)
            survey = _survey(recipe, family, X, y)
        except Raised as error:
            self.errors.append(error)
            dead_ends.note(recipe.layout, str(error))
            return []
        dead_ends.note(recipe.layout)
        self.ran = True
        readings: list[Coefficients | None] = [*coefficients.readings(survey)]
        if (
            not readings
            and set(survey.interview.queries) - {"label"}
            and recipe.layout.ones not in ("first", "last")
        ):
            readings = [None]
        found = []
        for reading in readings[:12]:
            with suppress(Raised):
                found += _Reading(survey, reading, y).estimators(recipe)
        ranked = [estimator for _, estimator in sorted(found, key=lambda pair: pair[0])]
        unscaled = [each for each in ranked if not (each.coefficients and each.coefficients.rescaled)]
        return list(dict.fromkeys([*ranked[:1], *unscaled[:1], *ranked[1:3]]))


def _optional_starts(site: Site, roles: Roles) -> Iterator[Roles]:
    """θ may be needed in spite of its default, and beside a θ that is given, so may the intercept."""
    role = "intercept" if "theta" in roles.values() else "theta"
    for slot in site.slots if role not in roles.values() else ():
        if slot not in roles and slot.place in ("argument", "constructor") and site.suits(slot, role):
            yield {slot: role}


def _survey(recipe: Recipe, family: Family, X: Array, y: Array, steps: int = FEW_STEPS) -> Survey:
    knobs = {knob: value for knob, value in gentle(family, X, steps).items() if knob in recipe.knobs}
    try:
        return Survey(
            recipe.site,
            family,
            recipe.layout,
            Call(recipe.source(frozenset(knobs)), {"X": X, "y": y, **knobs}),
        )
    except Raised as error:  # it may report progress every steps // 100 steps
        if steps == FEW_STEPS and str(error).startswith(("ZeroDivisionError", "UnboundLocalError")):
            return _survey(recipe, family, X, y, 100)
        raise


@dataclass(frozen=True)
class _Reading:
    """One way to read a fit's parameters, with which the knobs' meanings can be tried out."""

    survey: Survey
    where: Coefficients | None
    y: Array

    def estimators(self, recipe: Recipe) -> list[tuple[float, Estimator]]:
        """The estimator and its loss on the probe; two of them if its two columns can be read in two ways."""
        survey, where = self.survey, self.where
        recipe = self._settle_knobs(recipe)
        if where and recipe.can_repeat and (recipe.seems_one_step or self._takes_one_pass(recipe)):
            recipe = recipe.repeated(where.expressions)
        estimator = self._build(recipe)
        if np.isinf(self._loss(recipe, steps=1)):  # it reports progress every steps // 10 steps
            estimator.fewest_steps = 100
        estimators = [estimator]
        if where and coefficients.table(survey, where).shape[1] == 2:
            estimators.append(replace(estimator, one_vs_rest=True, memo={}))
        loss = self._loss(recipe)
        if where and where.rescaled:  # only a fit that is well on its way tells one scaling from another
            rate = self._knobs()["rate"]
            loss = min(self._loss(recipe, steps=200, rate=times * rate) for times in (1, len(self.y)))
        return [(loss, estimator) for estimator in estimators]

    def _settle_knobs(self, recipe: Recipe) -> Recipe:
        for role in [role for slot, role in recipe.roles.items() if slot.place == "constant"]:
            if role in ("rate", "steps") and self._loss(recipe) == self._loss(recipe, **{role: 1}):
                recipe = recipe.without(role)  # its name misled
        if (
            (whole := recipe.on_every_row())
            and np.isfinite(self._loss(whole))
            and self._loss(whole) != self._loss(recipe)
        ):
            recipe = whole
        # At next to no rate, a fit ignores its targets. If it does not, `alpha` is the penalty.
        other = recipe.recast("rate", "penalty")
        if other and recipe.may_not_stop:
            recipe = other if vocabulary.says(self.survey.site.name, "penalised") else recipe
        elif other:
            estimator, X = self._build(recipe), self.survey.X
            knobs = self._knobs(rate=1e-12)
            fits = [estimator.fit(X, y, **knobs).estimate for y in (self.y, np.roll(self.y, 1), self.y)]
            recipe = (
                other
                if np.abs(fits[0] - fits[1]).max() > 1e-4 + np.abs(fits[0] - fits[2]).max() * 10
                else recipe
            )
        # The strength may count only once another option is on.
        for other in recipe.switched_on():
            if self._loss(recipe, penalty=0.5) != self._loss(recipe, penalty=0.25):
                break
            recipe = other if self._loss(other, penalty=0.5) != self._loss(other, penalty=0.25) else recipe
        # `C` is the strength itself if a small one gives the better fit.
        if other := recipe.recast("inverse_penalty", "penalty"):
            recipe = other if self._loss(other, penalty=1e-9) < self._loss(recipe, penalty=1e-9) else recipe
        return recipe

    def _takes_one_pass(self, recipe: Recipe) -> bool:
        """Whether, from zero and at a tiny rate, a call lowers the loss as much as one step or epoch."""
        family, X, rate = self.survey.family, with_ones(self.survey.X), 1e-5
        if recipe.may_not_stop:
            return False
        zero = np.zeros(X.shape[1])
        drop = family.loss(zero, X, self.y) - self._loss(recipe, rate=rate)
        multiple = drop / rate / np.sum(family.gradient(zero, X, self.y) ** 2)
        return "theta" in recipe.roles.values() and bool(
            np.isclose(multiple, [1, 2, len(X), 2 * len(X)], rtol=0.01).any()
        )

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
            _estimator(recipe, survey.family),
            unsure=coefficients.loose_end(survey, self.where) if self.where else None,
            coefficients=self.where,
            queries=survey.interview.queries,
            history=survey.history(),
            scorers=survey.scorers,
            unanswered=survey.interview.unanswered,
            exposes=frozenset(survey.state),
        )


def _estimator(recipe: Recipe, family: Family) -> Estimator:
    """What is known before it has run."""
    site = recipe.site
    return Estimator(
        **site.identity("LinearRegression" if family is LINEAR else "LogisticRegression"),
        code=recipe.source(frozenset({"rate", "steps"} & set(recipe.knobs))),
        shape=Shape(True, recipe.layout.shape.width),
        family=family,
        source=recipe.source,
        knobs=recipe.knobs,
        inverse_penalty="inverse_penalty" in recipe.roles.values(),
        penalty_is_off=bool(recipe.switch),
        penalty_is_plain=recipe.penalty_is_plain,
        optional_intercept=recipe.optional_intercept,
        holds_out=not recipe.fixed and vocabulary.mentions(site.function.uses, "holds_out"),
        rescales=vocabulary.mentions(site.function.uses, "rescales"),
        multiclass=any(vocabulary.family(name) == "softmax" for name in site.name.split(".")),
        is_class=site.owner is not None,
    )


def _fingerprint(estimator: Estimator, X: Array, y: Array, flat: bool) -> Any:
    """What tells this binding from others; None if it shows the marks of a wrong layout.

    In the right layout it matters which target goes with which row, and the last column counts.
    """
    knobs = estimator.gentle(X)
    try:
        shifted = estimator.fit(X, np.roll(y, 1), **knobs).estimate
        model = estimator.fit(X, y, **knobs)
        theta = model.estimate
        history = None if estimator.history and estimator.history.local else numeric(model.recorded())
    except Raised:
        return None
    size = np.abs(theta).max()
    if theta.ndim > 1 or not size < 1e6 or np.abs(shifted - theta)[-1] <= 1e-6 * size:
        return None
    if not flat and len(theta) > 2 and np.ptp(theta[1:]) <= 1e-9 * size:  # code for one feature, broadcast
        return None
    last = history.ravel()[-1:] if history is not None else ()
    return [f"{value:.5g}" for value in (*theta, *last)], len(estimator.queries)
