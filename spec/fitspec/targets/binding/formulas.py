"""Predictions, losses and gradients under any name: try each layout until the values match a convention."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from fitspec.errors import Broken, Raised
from fitspec.oracles.families import LINEAR, SOFTMAX, Family
from fitspec.targets.binding import casting, recognition, tables, vocabulary
from fitspec.targets.binding.candidates import Candidates, probes
from fitspec.targets.binding.layouts import EACH, RENUMBERED, Layout
from fitspec.targets.binding.sites import Crashes, Roles, Unbound
from fitspec.targets.bound import Function

NAMED = (
    *("X", "y", "theta", "intercept", "prediction", "penalty", "inverse_penalty", "table"),
    *("m", "n", "classes", "threshold", "rate", "steps", "tolerance", "degree", "batch"),
    *("held_X", "held_y", "mix", "temperature"),
)
ROLES = (*NAMED, "any unread", "any ignored", "any example")
_GUESSED = ("theta", "X", "y", "prediction", "intercept", "table", "penalty")
OPTIONAL = ("X", "y", "theta", "penalty", "inverse_penalty", "threshold", "steps")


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


def _is_sure(function: Function, layout: Layout, tried: list[_Tried]) -> bool:
    """A row or a column has a side of 1, which can stand in for a wrong divisor."""
    y = layout.outline.y
    if function.convention.summed and (y in ("row", "column") or layout.theta == "row"):
        return False
    takes_flat = any(t.plausible and t.layout.y == "flat" and t.layout.x == layout.x for t in tried)
    return not (y == "row" and takes_flat)


@dataclass(frozen=True)
class Search(Candidates):
    families: list[Family]  # the likeliest first
    claimed: bool  # its name says that it is of this kind, so wrong values are a fault

    def bind(self) -> Function:
        readings = list(filter(self._complete, casting.readings(self.site, ROLES, OPTIONAL, _GUESSED)))
        # Beside predictions or another θ, `m` is a count.
        readings.sort(
            key=lambda roles: (not casting.names_an_intercept(self.site, roles), not self._evident(roles))
        )
        # A lone unknown name is what the others leave over.
        unnamed = self.site.unnamed(ROLES)
        clear = len(unnamed) <= (len(readings) == 1 and self.kind != "prediction")
        # Nor is it a guess which of two takes X and which y, since their shapes differ.
        clear |= (
            any({roles[slot] for slot in unnamed} <= {"X", "y"} for roles in readings[:1])
            and self.kind != "prediction"
        )
        clear &= not any(vocabulary.has_role(slot.parameter.name, "index") for slot in unnamed)
        clear &= all(slot.place != "constructor" for slot in unnamed)
        named = clear and any(self._evident(roles) for roles in readings[:1])
        # `C` may be the strength itself.
        inverse = [roles for roles in readings[:1] if "inverse_penalty" in roles.values()]
        readings[1:1] = [{s: r.removeprefix("inverse_") for s, r in roles.items()} for roles in inverse]
        if not (readings or self.stepped):
            readings = list(
                casting.guesses(self.site, ["theta", "X", "y"][: 2 if self.kind == "prediction" else 3])
            )
        if not readings:
            raise Unbound(self.site.puzzle(ROLES))
        errors: list[Raised] = []
        tried: list[_Tried] = []
        # np.matrix comes last: its `*` can make code for one feature multiply matrices by accident.
        tiers = [0, *self.site.widths, 1, 2, 3, EACH]
        passes = [*((tier, False) for tier in tiers), (0, True)][: None if named or self.claimed else 1]
        # A script that makes matrices itself most likely passes them.
        meant = [(0, True)] * ("numpy.matrix" in self.site.host.inventory.libraries)
        for (tier, matrix), family in product(dict.fromkeys(meant + passes), self.families):
            wider = any(t.plausible and t.tier < tier and not t.matrix for t in tried)
            if wider and not matrix and tier not in self.site.widths:
                continue
            for layout, function in self.running(
                family, family is self.families[0], readings, tier, matrix, errors
            ):
                try:
                    distance, function = recognition.recognise(self.site, function, family, probes)
                    if distance <= recognition.MATCH and (
                        (matrix and meant) or _is_sure(function, layout, tried)
                    ):
                        return function
                    plausible = recognition.plausible(function, *probes(family, function.shape)[0])
                except Raised as error:
                    errors.append(error)
                else:
                    summed = tier == 1 and self.kind == "gradient" and "by rows" in function.traits
                    if summed and distance > recognition.MATCH:
                        continue  # anything with a value for each row can be summed like one weight's slopes
                    # With a slope and an intercept to hand, another reading counts only if it matches.
                    if layout.ones == "apart" or not casting.names_an_intercept(self.site, readings[0]):
                        tried.append(_Tried(function, family, layout, tier, distance, plausible))
        if named and self.claimed and not tried and errors and isinstance(errors[0], Broken):
            return self.plainly(self.families[0], readings[0])
        return self._nearest(tried, named and self.claimed, errors)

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
            and tables.is_evident(t.layout.table)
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
                    t.layout.y in RENUMBERED,
                )
                return *unusual, t.distance <= recognition.MATCH, round(t.distance, 3)

            return min(suspects, key=oddness).function
        for t in usual[:1] if claimed and self.kind != "prediction" else ():
            if not recognition.pairs_rows(t.function, *probes(t.family, t.function.shape)[0]):
                return t.function  # it ignores y, or broadcasts it in every layout
        if self.site.unnamed(ROLES):
            raise Unbound(self.site.puzzle(ROLES))
        if errors and not tried:
            raise Crashes(str(errors[0]))
        raise Unbound("its values are not those of any operation")

    def _scaled_by_its_batch(self, tried: list[_Tried]) -> Function:
        """It may scale its rows in any way, unless the answer for one then depends on the others."""
        by_rows = [t for t in tried if t.layout.x == "rows" and t.layout.adds_ones]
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
