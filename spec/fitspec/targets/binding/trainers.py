"""Classes and functions that fit a model: find the layouts in which they run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product, takewhile
from typing import Any

import numpy as np

from fitspec.errors import Broken, Raised
from fitspec.oracles.families import LINEAR, LOGISTIC, SOFTMAX, Array, Family
from fitspec.strategies.problems import probe
from fitspec.targets.binding import casting, coefficients, labellers, layouts, tuning, vocabulary
from fitspec.targets.binding.recipes import GUESSED, NO_LOSS, OPTIONAL, ROLES, Recipe
from fitspec.targets.binding.sites import Roles, Site, Unbound
from fitspec.targets.binding.survey import Survey
from fitspec.targets.bound import Call, numeric
from fitspec.targets.estimator import FEW_STEPS, Coefficients, Estimator, gentle

MOST_GUESSES = 4
MOST_READINGS = 6
MOST_ALTERNATIVES = 6
# Code that makes no sense in so many layouts of a tier, or raises in so many, will do no better in the rest.
MOST_LAYOUTS, MOST_ERRORS = 16, 400


@dataclass
class Search:
    site: Site
    families: list[Family]  # the likeliest first
    watched: bool = False  # its result is to be read from its local variables
    errors: list[Raised] = field(default_factory=list)
    ran: Roles | None = None  # the first reading under which a call to it has returned
    moved: int = 0  # the layouts in which it has changed its parameters

    def bind(self) -> Estimator:
        """The likeliest binding. The others that run are its `alternatives`, found only when needed."""
        site = self.site
        if len(site.unnamed(ROLES)) > MOST_GUESSES:
            raise Unbound(site.puzzle(ROLES))
        vague = vocabulary.says(site.function.name, "vague")
        unknown = [role for role in GUESSED if not (vague and role in ("X", "y", "table"))]
        readings = list(
            islice(filter(Recipe.complete, casting.readings(site, ROLES, OPTIONAL, unknown)), MOST_READINGS)
        )
        if not readings:  # an optional `data` may hold y too
            readings = list(
                islice(filter(Recipe.complete, casting.readings(site, ROLES, OPTIONAL[1:], unknown)), 1)
            )
        readings += [roles | apart for roles in readings[:1] for apart in _optional_starts(site, roles)]
        readings.sort(key=lambda roles: not casting.names_an_intercept(site, roles))
        pairs = [
            (f, r)
            for f, r in product(self.families, readings)
            if f is not LINEAR or "classes" not in r.values()
        ]
        affordable = takewhile(lambda _: not self._has_spent(6, 0, 0), pairs)
        found = chain.from_iterable(self._bindings(*pair) for pair in affordable)
        first = next(found, None) or self._broken(readings)
        if first is None:
            problem = str(self.errors[0]) if self.errors and not self.ran else "it keeps no parameters"
            raise Unbound(site.puzzle(ROLES) if site.unnamed(ROLES) or not readings else problem)
        first.alternatives = islice(found, MOST_ALTERNATIVES)
        return first

    def _has_spent(self, tiers: int, moved: int, errors: int) -> bool:
        """Whether it has used up the tries of so many tiers, since the counts stood at these numbers."""
        return self.moved - moved >= tiers * MOST_LAYOUTS or len(self.errors) - errors >= tiers * MOST_ERRORS

    def _doubt(self, roles: Roles) -> str | None:
        """Two unknown names that turn out to take X and y are no guess. Any other is."""
        site = self.site
        if any(roles[slot] not in ("X", "y") for slot in site.unnamed(ROLES)):
            return site.puzzle(ROLES)
        supplied = {"file", "solver"} & {*roles.values()}
        supplied |= {role for slot, role in roles.items() if slot.place == "script" and role.startswith("n")}
        return "what it needs had to be guessed" if supplied or site.bare else None

    def _stands_in(self, recipe: Recipe, estimator: Estimator) -> str | None:
        """A local variable is surely the result only if descent changes it."""
        names = estimator.coefficients.names if estimator.coefficients else ("",)
        if self.watched and not all(map(self.site.is_stepped, names)):
            return "it does not return or keep its parameters"
        return "it was given no loss" if NO_LOSS in recipe.helpers.values() else None

    def _broken(self, readings: list[Roles]) -> Estimator | None:
        """The plainest call, if no call runs and that one fails in a way that is not the caller's doing."""
        if self.ran or self.site.unnamed(ROLES) or not self.errors or self._doubt(readings[0]):
            return None
        family = LINEAR if self.families[0] is LINEAR else LOGISTIC
        for recipe in islice(self._recipes(family, readings[0], 0), 1):
            estimator = tuning.untried(recipe, family)
            try:
                estimator.fit(*estimator.probe())
            except Raised as error:
                blamed = not recipe.helpers and (isinstance(error, Broken) or _needs_square_data(estimator))
                return estimator if blamed else None
        return None

    def _bindings(self, family: Family, roles: Roles) -> Iterator[Estimator]:
        """Those of the first tier of layouts that has clear ones; failing that, the least doubtful."""
        doubtful: list[tuple[bool, Estimator]] = []
        tiers = [0, 1, 2, 3, *self.site.widths]
        # The second probe is gentle enough for a large rate that cannot be changed.
        for (m, shrink), tier in product(((48, 1), (13, 4)), tiers):
            X, y = probe(LINEAR if family is LINEAR else LOGISTIC, m, tier or 6)
            seen = []
            for mark, estimator in self._tier(family, roles, tier, X / shrink, y):
                if not mark or estimator.unsure or estimator.unanswered:
                    doubtful.append((not mark, estimator))
                elif mark not in seen:
                    seen.append(mark)
                    yield estimator
            if seen:
                return
            sensible = [estimator for odd, estimator in doubtful if not odd]
            # A fit that takes any number of features must not pass on one alone because `predict` then runs.
            if (not tier and not all(each.unsure for each in sensible)) or (sensible and tier == tiers[-1]):
                break
        ranked = sorted(doubtful, key=lambda pair: (pair[0], pair[0] and bool(pair[1].unsure)))
        yield from (estimator for odd, estimator in ranked[:3] if not odd or estimator is ranked[0][1])

    def _tier(
        self, family: Family, roles: Roles, tier: int, X: Array, y: Array
    ) -> Iterator[tuple[Any, Estimator]]:
        """Each binding that runs, after its fingerprint."""
        dead_ends, ran = layouts.DeadEnds(), set()
        moved, errors = self.moved, len(self.errors)
        doubt = self._doubt(roles)
        for recipe in self._recipes(family, roles, tier):
            layout = recipe.layout
            if self._has_spent(1, moved, errors):
                return
            if (layout.x, layout.y) == ("rows", "row") and replace(layout, y="flat") in ran:
                continue  # its length of 1 could only hide a wrong divisor
            for estimator in self._read(recipe, LINEAR if family is LINEAR else LOGISTIC, X, y, dead_ends):
                ran.add(layout)
                mark = _fingerprint(estimator, layout, X, y)
                plain = roles is self.ran and recipe.is_plain
                sensible = mark or (plain and self._surely_trains(estimator, roles, X, y))
                odd = None if sensible else "no way to call it gave a sensible fit"
                estimator.unsure = doubt or self._stands_in(recipe, estimator) or estimator.unsure or odd
                if mark and not self.site.owner and not estimator.queries:
                    estimator.queries = labellers.of(self.site, layout, estimator, X, y)
                yield mark, estimator

    def _surely_trains(self, estimator: Estimator, roles: Roles, X: Array, y: Array) -> bool:
        """What leaves its parameters at zero is a trainer only if its name leaves no doubt."""
        targets = {slot.parameter.name for slot, role in roles.items() if role == "y"}
        if any(name in targets for name, _ in self.site.function.usage.choices):
            return False  # its labels are words
        with suppress(Raised):
            moved = estimator.fit(X, y, **estimator.gentle(X)).estimate.any()
            named = vocabulary.says(self.site.function.name, "trains")
            return bool(moved) or (named and not estimator.shape.width)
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
        roles = recipe.roles
        try:
            recipe = recipe.with_attributes(X, y)
            survey = _survey(recipe, family, X, y)
        except Raised as error:
            if recipe.may_refuse_zero(error):
                return self._read(replace(recipe, floor=True), family, X, y, dead_ends)
            self.errors.append(error)
            dead_ends.note(recipe.layout, error)
            return []
        dead_ends.note(recipe.layout)
        if not (self.ran or recipe.layout.features) and (count := survey.built_in_classes()):
            raise Unbound(f"it has {count} classes built in; take their number from y, or as an argument")
        self.ran = self.ran or roles
        named = coefficients.readings(survey)
        scores = recipe.layout.adds_ones and set(survey.interview.queries) - {"label"}
        refuted = scores and named and all(coefficients.is_refuted(survey, each) for each in named)
        readings: list[Coefficients | None] = [*named] or [None] * bool(scores)
        self.moved += any(not each or coefficients.table(survey, each).any() for each in readings[:12])
        found = []
        for reading in readings[:12]:
            with suppress(Raised):
                found += tuning.Reading(survey, reading, y).estimators(recipe)
        found.sort(
            key=lambda pair: (
                coefficients.goes_against_names(pair[1].coefficients),
                bool(pair[1].unsure),
                pair[0],
            )
        )
        ranked = [estimator for _, estimator in found]
        unscaled = [each for each in ranked if not (each.coefficients and each.coefficients.rescaled)]
        # If its answers alone are right, its attributes were misread.
        implied = [replace(each, coefficients=None, memo={}) for each in ranked[:1] if refuted]
        return list(dict.fromkeys([*ranked[:1], *implied, *unscaled[:1], *ranked[1:3]]))


def _needs_square_data(estimator: Estimator) -> bool:
    """A product that lacks its transpose has the right shapes only if X, with or without ones, is square."""

    def multiplies(m: int, n: int) -> bool:
        X, y = probe(estimator.family, 48, n)
        try:
            estimator.fit(X[:m], y[:m], **estimator.gentle(X[:m]))
        except Raised as error:
            return isinstance(error, Broken) or error.kind == "AttributeError"
        return True

    widths = (6, 9)
    if_square = any(all(multiplies(n + ones, n) for n in widths) for ones in (0, 1))
    return if_square and not any(multiplies(20, n) for n in widths)


def _optional_starts(site: Site, roles: Roles) -> Iterator[Roles]:
    """θ may be needed in spite of its default, and beside a θ that is given, so may the intercept."""
    role = "intercept" if "theta" in roles.values() else "theta"
    for slot in site.slots if role not in roles.values() else ():
        if (
            slot not in roles
            and slot.place in ("argument", "constructor")
            and casting.suits(site, slot, role)
        ):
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
        if steps == FEW_STEPS and error.kind in ("ZeroDivisionError", "UnboundLocalError"):
            return _survey(recipe, family, X, y, 100)
        raise


def _fingerprint(estimator: Estimator, layout: layouts.Layout, X: Array, y: Array) -> Any:
    """What tells this binding from others; None if it shows the marks of a wrong layout.

    In the right layout it matters which target goes with which row, and the last column counts. Among
    many, the one before it will do, since a loop may end a column short.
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
    if (
        theta.ndim > 1
        or not size < 1e6
        or np.abs(shifted - theta)[-1 - (len(theta) > 4) :].max() <= 1e-6 * size
    ):
        return None
    flat = (layout.x, layout.y, layout.container) == ("rows", "flat", "array")
    if not flat and len(theta) > 2 and np.ptp(theta[1:]) <= 1e-9 * size:  # code for one feature, broadcast
        return None
    last = history.ravel()[-1:] if history is not None else ()
    return [f"{value:.5g}" for value in (*theta, *last)], len(estimator.queries), "from one" in layout.y
