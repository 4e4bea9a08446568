"""The source code of one fit, for a trainer whose parameters have roles and whose layout is chosen."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from fitspec.errors import Raised, Refused
from fitspec.oracles.families import Array
from fitspec.targets import frames
from fitspec.targets.binding import calls, casting, context, layouts, tables, vocabulary
from fitspec.targets.binding.layouts import Layout
from fitspec.targets.binding.sites import Roles, Site, Slot
from fitspec.targets.host import Parameter

# The knobs that clauses turn, and what a required one gets when they do not.
KNOBS = {
    "rate": "0.001",
    "steps": "1000",
    "penalty": "0.0",
    "inverse_penalty": "1.0",
    "batch": "len(X)",
    "tolerance": "1e-09",
    "patience": "1000",
    "degree": "1",
    "row_weights": "np.ones(len(X))",
}
_FIXED = {
    "m": "len(X)",
    "classes": "int(y.max()) + 1",
    "seed": "0",
    "quiet": "False",
    "chatter": "False",
    "threshold": "0.5",
    "outputs": "1",
    "momentum": "0.5",
    "mix": "0.5",
    "title": "'model'",
    "decay": "1.0",
    "temperature": "1.0",
    "flag": "False",
    "any ignored": "None",
    "activation": "lambda z: 1 / (1 + np.exp(-z))",
}
_ANY = {"any number": "1", "any object": "None"}
NO_LOSS = "lambda *given: 0.0"  # for a trainer that asks for a loss to report, where there is none
_HELPERS = {"loss_function": "loss", "gradient_function": "gradient", "solver": "trainer"}
_DATA = ("X", "y", "theta", "intercept", "table", "file", "held_X", "held_y")
ROLES = (*_DATA, *KNOBS, "n", *_FIXED, *_HELPERS, "any example")
# What a name that suggests nothing may be.
GUESSED = ("X", "y", "table", "steps", "rate", "theta", "penalty", "degree", "n", *_ANY)
OPTIONAL = ("X", "y", "table", *KNOBS, "n", "classes", "seed")


@dataclass(frozen=True)
class Recipe:
    site: Site
    roles: Roles
    layout: Layout
    table: bool  # the θ that it starts from has a column for each class
    helpers: Mapping[str, str]  # the target's own loss and gradient, where it takes them as arguments
    switch: Mapping[Slot, Any] = field(default_factory=dict)  # the option that turns its penalty on
    fixed: Mapping[Slot, Any] = field(default_factory=dict)  # options that are always given
    watched: bool = False  # its result is read from its local variables
    floor: bool = False  # it refuses a penalty of zero
    carry: tuple[str, ...] | None = None  # if a call takes one step: what leads from it to the next

    @staticmethod
    def complete(roles: Roles) -> bool:
        have = set(roles.values())
        twice = {"table", "y"} <= {role for slot, role in roles.items() if slot.place == "argument"}
        has_data = {"X", "y"} <= have or bool({"table", "file"} & have)
        return has_data and not twice and ("theta" in have or "intercept" not in have)

    @staticmethod
    def helper_choices(site: Site, roles: Roles, classifies: bool) -> Iterator[dict[str, str]]:
        wanted = [role for role in _HELPERS if role in roles.values()]
        inventory = site.host.inventory
        own = {name: ([function], "") for name, function in inventory.functions.items()}
        for name, kind in inventory.classes.items():
            if not any(parameter.required for parameter in kind.parameters):
                own[name] = ([*kind.methods.values()], "()")

        def suits(name: str, role: str) -> bool:
            kind = (vocabulary.kind(name) or "").replace("mean_squared_error", "loss")
            same_model = role == "solver" or any(map(context.squashes, own[name][0])) == classifies
            return kind == _HELPERS[role] and same_model and name != site.name

        options = [[f"target.{name}{own[name][1]}" for name in own if suits(name, role)] for role in wanted]
        for role, found in zip(wanted, options, strict=True):
            found += [NO_LOSS] * (role == "loss_function")
        return (dict(zip(wanted, chosen, strict=True)) for chosen in product(*options))

    @property
    def knobs(self) -> dict[str, Any]:
        found = {
            role.removeprefix("inverse_"): None if self.site.default(s) is ... else self.site.default(s)
            for s, role in self.roles.items()
            if role in KNOBS
        }
        given = any(
            role == "theta" and slot.place != "script" and self.site.offers(slot, [role])
            for slot, role in self.roles.items()
        )
        extra = {"steps": self.carry is not None, "start": given, "earlier_y": self._can_fit_again()}
        return found | {knob: None for knob in extra if extra[knob]}

    def _can_fit_again(self) -> bool:
        """Whether it is a model's `fit`, which is given its data and no start."""
        held = {role for slot, role in self.roles.items() if slot.place != "argument"}
        named = self.site.owner and self.site.function.name == "fit" and not self.site.function.static
        return bool(
            named and self.carry is None and not held & {*_DATA} and "theta" not in self.roles.values()
        )

    @property
    def rate_is_plain(self) -> bool:
        """Whether it is given a rate, under a name that means nothing else."""
        rates = [slot for slot, role in self.roles.items() if role == "rate"]
        return any(
            slot.place in ("argument", "constructor")
            and vocabulary.roles(slot.parameter.name, ROLES) == ["rate"]
            for slot in rates
        )

    def may_refuse_zero(self, error: Raised) -> bool:
        zero = any(role == "penalty" and self.site.needs(slot) for slot, role in self.roles.items())
        return zero and not self.floor and (isinstance(error, Refused) or error.kind == "ZeroDivisionError")

    @property
    def penalty_is_plain(self) -> bool:
        strengths = [slot for slot, role in self.roles.items() if role.endswith("penalty")]
        names = [slot.parameter.name for slot in strengths]
        spare = [slot for slot in self.site.slots if self.roles.get(slot, "flag") == "flag"]
        switches = [s for s in spare if not vocabulary.roles(s.parameter.name, ["chatter", "quiet"])]
        switches = [s for s in switches if not vocabulary.is_a(s.parameter.name, "intercept_option")]
        either = any(vocabulary.has_role(name, "rate") for name in names)
        doubtful = "gradient_function" in self.helpers or (
            either and not vocabulary.says(self.site.name, "penalised")
        )
        dead = all(self.site.is_unread(s) and not self.site.is_for_another_method(s) for s in strengths)
        dead &= any(vocabulary.is_a(slot.parameter.name, "penalty_option") for slot in switches)
        return (bool(self.switch) or not switches or dead) and not doubtful

    @property
    def penalty_is_decay(self) -> bool:
        names = (slot.parameter.name for slot, role in self.roles.items() if role == "penalty")
        return any(vocabulary.says(name, "decays") for name in names)

    @property
    def is_plain(self) -> bool:
        """Whether this is how anyone would try to call it first."""
        layout = self.layout
        usual = (layout.container, layout.table) == ("array", tables.JOINED)
        forms = [("vector", "flat")] if layout.features else [("rows", "flat"), ("rows", "column")]
        usual &= (layout.x, layout.y) in forms
        return usual and not (self.site.owner and layout.ones in ("first", "last"))

    @property
    def optional_intercept(self) -> bool:
        options = (slot.parameter for slot in self.site.slots if slot not in self.roles)
        return any(vocabulary.is_a(option.name, "intercept_option") for option in options)

    @property
    def holds_none_out(self) -> bool:
        return vocabulary.mentions((slot.parameter.name for slot in self.fixed), "holdout_option")

    def source(self, knobs: frozenset[str]) -> str:
        layout, site = self.layout, self.site
        own = layout.adds_ones
        design = "np.insert(X, 0, 1, axis=1)"
        X, y = layout.samples(design, "X"), layout.labels(_FIXED["classes"])
        values = _FIXED | _ANY | dict(self.helpers) | layout.parameters(self.table)
        values |= {"X": X, "y": y, "held_X": X, "held_y": y, "n": "X.shape[1]" + " + 1" * (not own)}
        values |= dict.fromkeys(["table", "file"], layout.joined(design, "X"))
        values["n other"] = "X.shape[1]" + " + 1" * own
        literals = {**self.fixed, **(self.switch if "penalised" in knobs else {})}
        for slot, role in self.roles.items():
            if role in KNOBS and (knob := role.removeprefix("inverse_")) in knobs:
                values[role] = knob
            elif role in KNOBS and (site.needs(slot) or role == "degree"):
                values[role] = KNOBS[role]
        if self.floor and "penalty" in values:
            values["penalty"] = "max(penalty, 1e-12)" if "penalty" in knobs else "1.0"
        if "penalty" in knobs and "penalty" in self.roles.values():
            values["other penalty"] = values["penalty"]
        for slot in site.slots:
            name, default = slot.parameter.name, site.default(slot)
            if default is True and vocabulary.has_role(name, "quiet"):
                literals[slot] = False
            elif default is False and vocabulary.is_a(name, "records"):
                literals[slot] = True
            elif isinstance(default, float) and vocabulary.is_a(name, "blurs") and name not in site.settings:
                literals[slot] = 0.0
            elif isinstance(default, str) and "rate" in knobs and vocabulary.has_role(name, "rate"):
                literals[slot] = "constant"  # a schedule for the rate
        *setup, call = calls.source(site, self.roles, values, literals)
        size = f"(X.shape[1] + 1, {_FIXED['classes']})" if self.table else "X.shape[1] + 1"
        initial = f"np.full({size}, start)" if "start" in knobs else f"np.zeros({size})"
        start = [f"theta = {initial}"] * ("theta" in self.roles.values())
        steps = [f"fitted = {call}"]
        if "earlier_y" in knobs:
            steps[:0] = ["y, earlier_y = earlier_y, y", call, "y, earlier_y = earlier_y, y"]
        if self.carry is not None:
            count = "steps" if "steps" in knobs else KNOBS["steps"]
            steps = [f"for _ in range({count}):", *(f"    {line}" for line in [*steps, *self.carry])]
        code = layouts.program(*start, *setup, *steps)
        return frames.watching(code) if self.watched else code

    def with_attributes(self, X: Array, y: Array) -> "Recipe":
        """Adds the knobs that are plain attributes, set by the constructor and read by the fit."""
        site = self.site
        if site.owner is None or site.function.static or site.function.name == "__init__":
            return self
        marks = {knob: 0.0123 * i for i, knob in enumerate(("rate", "penalty", "tolerance"), 1)} | {
            "steps": 123
        }
        marks = {knob: mark for knob, mark in marks.items() if knob in self.knobs}
        setup = self.source(frozenset(marks)).rpartition("\nfitted = ")[0]
        try:
            state = site.host.run(f"{setup}\nresult = describe(model)['state']", {"X": X, "y": y, **marks})
        except Refused:
            return self
        taken, parameters = set(self.knobs), {slot.parameter.name for slot in site.slots}
        attributes = tuple(
            Parameter(name, False, value)
            for name, value in state.items()
            if type(value) in (int, float) and value not in marks.values() and name not in parameters
            if name in site.function.uses or site.function.foreign
        )
        free = [role for role in KNOBS if role.removeprefix("inverse_") not in taken]
        alone = Site(site.host, replace(site.function, parameters=(), script=()), attributes=attributes)
        found = next(casting.readings(alone, [], free))
        site = replace(site, attributes=(*site.attributes, *(slot.parameter for slot in found)))
        return replace(self, site=site, roles=self.roles | found)
