"""A place to call: a function, or a method with the constructor and the attributes that feed it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, permutations, product
from typing import Any, NamedTuple

from fitspec.targets.binding import layouts, vocabulary
from fitspec.targets.host import Class, Function, Host, Parameter


class Slot(NamedTuple):
    """Somewhere to put a value."""

    place: str  # "constructor", "attribute" or "argument"
    parameter: Parameter


Roles = dict[Slot, str]


class Unbound(Exception):
    """No way was found to call this as an operation. The message says what stood in the way."""


class Unrelated(Unbound):
    """Its values show it to be something that the specification does not cover."""


@dataclass(frozen=True)
class Site:
    host: Host
    function: Function
    owner: Class | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    attributes: tuple[Parameter, ...] = ()  # those that may be set between the constructor and the call
    chosen: str | None = None  # the operation that the user says it is

    @property
    def name(self) -> str:
        return f"{self.owner.name}.{self.function.name}" if self.owner else self.function.name

    @property
    def subject(self) -> str:
        return f"{self.name}({', '.join(p.name for p in self.function.parameters if p.required)})"

    @cached_property
    def slots(self) -> list[Slot]:
        constructor = self.owner.parameters if self.owner and not self.function.static else ()
        arguments = () if self.function.name == "__init__" else self.function.parameters
        places = {"argument": arguments, "constructor": constructor, "attribute": self.attributes}
        return [Slot(place, parameter) for place, parameters in places.items() for parameter in parameters]

    @cached_property
    def containers(self) -> list[str]:
        constructor = self.owner and self.owner.methods.get("__init__")
        uses = self.function.uses | (constructor.uses if constructor else frozenset())
        return layouts.containers(self.host.inventory.libraries, uses)

    def identity(self, operation: str) -> dict[str, Any]:
        """What any operation bound here says of itself."""
        return {
            "host": self.host,
            "operation": operation,
            "name": self.name,
            "subject": self.subject,
            "location": self.function.location,
            "uses": self.function.uses,
        }

    def default(self, slot: Slot) -> Any:
        return self.settings.get(slot.parameter.name, slot.parameter.default)

    def needs(self, slot: Slot) -> bool:
        return slot.parameter.required and slot.parameter.name not in self.settings

    def puzzle(self, among: Sequence[str]) -> str:
        """Why the parameters could not be given these roles."""
        names = [slot.parameter.name for slot in self.slots if self.needs(slot)]
        for name in names:
            if not vocabulary.roles(name, among):
                return f"what to pass as `{name}` is unknown; give it with --set {name}=VALUE"
        return "its parameters are not those of any operation"

    def readings(
        self, among: Sequence[str], optional: Sequence[str], unknown: Sequence[str] = ()
    ) -> Iterator[Roles]:
        """Each way to give the required parameters a role by their names, the likeliest first.

        A name that suggests nothing may take a role from `unknown`. An optional parameter gets a role from
        `optional` if its default suits that role.
        """
        required = [slot for slot in self.slots if self.needs(slot)]
        offers = {slot: vocabulary.roles(slot.parameter.name, among) for slot in self.slots}
        # Beside `lambda_`, `alpha` is not the penalty; beside `lr`, it is not the rate.
        settled = {r[0] for r in offers.values() if r in (["rate"], ["penalty"])}
        choices = [[r for r in offers[s] if r not in settled] or offers[s] or unknown for s in required]
        for chosen in islice(product(*choices), 2000):
            roles = dict(zip(required, chosen, strict=True))
            if len({(slot.place, role) for slot, role in roles.items()}) == len(roles):
                yield self._with_optional(roles, optional)

    def guesses(self, wanted: Sequence[str]) -> Iterator[Roles]:
        """Each way to hand out these roles with no regard to names."""
        required = [slot for slot in self.slots if self.needs(slot)]
        if len(required) == len(wanted):
            yield from (dict(zip(required, order, strict=True)) for order in permutations(wanted))

    def _with_optional(self, roles: Roles, optional: Sequence[str]) -> Roles:
        offers = {
            slot: [
                r for r in vocabulary.roles(slot.parameter.name, optional) if _suits(self.default(slot), r)
            ]
            for slot in self.slots
            if not self.needs(slot)
        }
        for slot in sorted(offers, key=lambda slot: len(offers[slot])):
            # A constructor's `lr` and `fit`'s `lr` are one thing; `lr` and `alpha` are two.
            name = vocabulary.snake(slot.parameter.name)
            taken = {role for other, role in roles.items() if vocabulary.snake(other.parameter.name) != name}
            if free := [role for role in offers[slot] if role not in taken]:
                roles[slot] = free[0]
        return roles

    def source(self, roles: Roles, values: Mapping[str, str], literals: Mapping[Slot, Any] = {}) -> list[str]:
        """The lines that prepare the call, then the call. `values` has an expression for each role."""
        given = {
            s: _literal(self.settings[s.parameter.name])
            for s in self.slots
            if s.parameter.name in self.settings
        }
        given |= {slot: repr(value) for slot, value in literals.items()}
        given |= {slot: values[role] for slot, role in roles.items() if role in values}

        def arguments(place: str) -> str:
            texts, in_order = [], True
            for slot in (slot for slot in self.slots if slot.place == place):
                parameter = slot.parameter
                in_order &= parameter.positional_only or (parameter.required and not parameter.keyword_only)
                if slot in given:
                    texts.append(given[slot] if in_order else f"{parameter.name}={given[slot]}")
            return ", ".join(texts)

        if self.owner is None or self.function.static:
            return [f"target.{self.name}({arguments('argument')})"]
        lines = [f"model = target.{self.owner.name}({arguments('constructor')})"]
        lines += [f"model.{s.parameter.name} = {given[s]}" for s in given if s.place == "attribute"]
        trained = self.function.name == "__init__"
        return [*lines, "model" if trained else f"model.{self.function.name}({arguments('argument')})"]

    @property
    def borrowing(self) -> str | None:
        """Why it cannot be judged on other data, if it reads variables that describe the script's."""
        for name in sorted(self.function.variables):
            if vocabulary.roles(name, ("X", "y", "m", "n", "table")):
                return f"it reads the script's own `{name}`, which fits no other data; pass it as an argument"
        return None


def _literal(value: Any) -> str:
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)


def _suits(default: Any, role: str) -> bool:
    number = isinstance(default, int | float) and not isinstance(default, bool)
    if role in ("X", "y", "theta", "prediction", "seed", "m", "n", "classes"):
        return default is None or (number and role in ("n", "classes"))
    if role == "steps":
        return default is None or (number and default >= 1)
    return number or (default is None and role in ("batch", "rate", "degree"))
