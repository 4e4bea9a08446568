"""A place to call: a function, or a method with the constructor, attributes and variables that feed it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, permutations, product
from typing import Any, NamedTuple

from fitspec.targets.binding import calls, layouts, vocabulary
from fitspec.targets.host import Class, Function, Host, Parameter

DATA = ("X", "y", "table", "held_X", "held_y", "m", "n", "classes")
_SETTINGS = ("theta", "intercept", "rate", "steps", "penalty", "batch", "tolerance", "degree")


class Slot(NamedTuple):
    """Somewhere to put a value."""

    place: str  # "constructor", "attribute", "argument", "script" for a module's variable, or "constant"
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
    mode: str = ""  # a setting other than its default: "solver='sgd'"
    constants: tuple[Parameter, ...] = ()  # numbers in its body that may be replaced
    partner: Function | None = None  # it gives the intercept's part of the result
    before: str = ""  # a method to call first
    bare: bool = False  # the constructor is not called

    @property
    def name(self) -> str:
        return f"{self.owner.name}.{self.function.name}" if self.owner else self.function.name

    @property
    def subject(self) -> str:
        names = ", ".join(p.name for p in self.function.parameters if p.required)
        return f"{self.name}({names}){self.mode and ' with '}{self.mode}"

    @cached_property
    def code(self) -> list[Function]:
        """The function, and the constructor that runs before it."""
        built = self.owner and not (self.function.static or self.bare)
        constructor = self.owner.methods.get("__init__") if self.owner and built else None
        return [self.function, *([constructor] if constructor else [])]

    @cached_property
    def slots(self) -> list[Slot]:
        built = self.owner and not (self.function.static or self.bare)
        places = {
            "argument": self._spread(() if self.function.name == "__init__" else self.function.parameters),
            "constructor": self._spread(self.owner.parameters if self.owner and built else ()),
            "attribute": self.attributes,
            "script": dict.fromkeys(self._script_variables()),
            "constant": self.constants,
        }
        return [Slot(place, parameter) for place, parameters in places.items() for parameter in parameters]

    def _spread(self, parameters: Sequence[Parameter]) -> Iterator[Parameter]:
        """A dictionary of options stands for its entries."""
        entries = [entry for function in self.code for entry in function.usage.entries]
        for parameter in parameters:
            keys = [*dict.fromkeys(key for holder, key in entries if holder == parameter.name)]
            knobs = any(vocabulary.roles(key, ["rate", "steps", "penalty"]) for key in keys)
            if knobs and vocabulary.is_a(parameter.name, "options") and parameter.name not in self.settings:
                yield from (Parameter(key, within=parameter) for key in keys)
            else:
                yield parameter

    def _script_variables(self) -> Iterator[Parameter]:
        """Those that describe the script's data are always set, since its values fit no other data."""
        for variable in (variable for function in self.code for variable in function.script):
            describes = vocabulary.roles(variable.name, DATA) or "side" in self.aliases(variable.name)
            if describes and not self._suggested(variable.name, ["steps"]):
                yield replace(variable, required=True)
            elif variable.name in self.settings or self._offers(variable.name, _SETTINGS):
                yield variable

    @cached_property
    def containers(self) -> list[str]:
        uses = frozenset().union(*(function.uses for function in self.code))
        named = {hint for function in self.code for hint in function.usage.hints}
        return layouts.containers(
            self.host.inventory.libraries, uses | named, lists=bool(named & {"list", "List"})
        )

    @cached_property
    def keys(self) -> list[str]:
        """What it looks up in its data."""
        keys = dict.fromkeys(key for function in self.code for key in function.usage.keys)
        given = [key for key in keys if not any(key in function.usage.made for function in self.code)]
        return given if len(given) >= 2 else list(keys)

    def identity(self, operation: str) -> dict[str, Any]:
        """What any operation bound here says of itself."""
        return {
            "host": self.host,
            "operation": operation,
            "name": self.name,
            "subject": self.subject,
            "location": self.function.location,
            "uses": self.function.uses | ({self.partner.name} if self.partner else set()),
            "mode": self.mode,
        }

    def default(self, slot: Slot) -> Any:
        return self.settings.get(slot.parameter.name, slot.parameter.default)

    def needs(self, slot: Slot) -> bool:
        return slot.parameter.required and slot.parameter.name not in self.settings

    def offers(self, slot: Slot, among: Sequence[str]) -> list[str]:
        """The roles that its name or its use suggests, the likeliest first."""
        name = slot.parameter.name
        is_size = slot.place in ("script", "attribute") and "side" in self.aliases(name)
        if is_size and not vocabulary.roles(name, ["m", "n", "classes"]):
            return [role for role in among if role in ("m", "n")]
        if slot.place == "constant":  # whether a number in the body is a penalty cannot be told
            among = [role for role in among if not role.endswith("penalty")]
        return self._offers(name, among)

    def _offers(self, name: str, among: Sequence[str]) -> list[str]:
        own, used = vocabulary.roles(name, among), self._suggested(name, among)
        if "momentum" in used:
            return ["momentum"]
        if self.is_stepped(name) and {*own} & {"rate", "penalty"}:  # `alpha` and `beta` may be the line's
            return [role for role in among if role in ("theta", "intercept")]
        if vocabulary.is_known(name):  # a letter says less than its use does
            telling = [role for role in used if len(name) == 1 and role in ("steps", "table", "tolerance")]
            telling += ["tolerance"] * ("tolerance" in used and vocabulary.has_role(name, "threshold"))
            return list(dict.fromkeys(telling + own))
        return used

    def is_stepped(self, name: str) -> bool:
        """Whether descent changes it."""
        return self._suggested(name, ["intercept", "rate"]) == ["intercept"]

    def _suggested(self, name: str, among: Sequence[str]) -> list[str]:
        words = self.aliases(name)[1:]
        return list(dict.fromkeys(role for word in words for role in vocabulary.roles(word, among)))

    def aliases(self, name: str) -> list[str]:
        """The name, the attribute in which it is kept, and the words for how either is used."""
        meanings = [pair for function in self.code for pair in function.usage.meanings]
        words = [name]
        for _ in range(2):
            words += [word for other, word in meanings if other in words]
        return list(dict.fromkeys(words))

    def unnamed(self, among: Sequence[str]) -> list[Slot]:
        """The required parameters for which nothing suggests one of these roles."""
        return [slot for slot in self.slots if self.needs(slot) and not self.offers(slot, among)]

    def puzzle(self, among: Sequence[str]) -> str:
        """Why the parameters could not be given these roles."""
        for name in (slot.parameter.name for slot in self.unnamed(among)):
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
        offers = {slot: self.offers(slot, among) for slot in self.slots}
        # Beside `lambda_`, `alpha` is not the penalty; beside `lr`, it is not the rate.
        settled = {r[0] for r in offers.values() if r in (["rate"], ["penalty"], ["steps"])}
        taken = {r[0] for r in offers.values() if len(r) == 1}

        def choices(slot: Slot) -> list[str]:
            named = [role for role in offers[slot] if role not in settled] or offers[slot]
            if slot.place == "script" and {"m", "n"} & {*named}:  # scripts do not agree on their letters
                named = list(dict.fromkeys([*named, "m", "n", "n other"]))
            hinted = vocabulary.hinted(slot.parameter.name, among) if unknown else []
            return named or list(dict.fromkeys([*hinted, *(role for role in unknown if role not in taken)]))

        for chosen in islice(product(*map(choices, required)), 2000):
            roles = dict(zip(required, chosen, strict=True))
            once = [
                (s.place, role)
                for s, role in roles.items()
                if s.place in ("argument", "constructor") and not self._is_a_rate(s, role)
            ]
            once = [(place, role) for place, role in once if not role.startswith(("any", "flag"))]
            if len(set(once)) == len(once):
                yield self._with_optional(roles, optional)

    def guesses(self, wanted: Sequence[str]) -> Iterator[Roles]:
        """Each way to hand out these roles with no regard to names."""
        required = [slot for slot in self.slots if self.needs(slot)]
        if len(required) == len(wanted):
            yield from (dict(zip(required, order, strict=True)) for order in permutations(wanted))

    def _is_a_rate(self, slot: Slot, role: str) -> bool:
        """The slope and the intercept may each have one, told apart by a number or a suffix."""
        name = vocabulary.snake(slot.parameter.name)
        suffixed = re.search(r"(\d|_[wbmc]|_bias|_weights?)$", name)
        return role == "rate" and bool(suffixed and self._suggested(slot.parameter.name, ["rate"]))

    def suits(self, slot: Slot, role: str) -> bool:
        """Whether an optional parameter's name and default both allow the role."""
        return bool(self.offers(slot, [role])) and _suits(self.default(slot), role)

    def _with_optional(self, roles: Roles, optional: Sequence[str]) -> Roles:
        offers = {
            slot: [r for r in self.offers(slot, optional) if _suits(self.default(slot), r)]
            for slot in self.slots
            if not self.needs(slot)
        }
        for slot in sorted(offers, key=lambda slot: (len(offers[slot]), not self.default(slot))):
            # A constructor's `lr` and `fit`'s `lr` are one thing; `lr` and `alpha` are two.
            name = vocabulary.snake(slot.parameter.name)
            taken = {role for other, role in roles.items() if vocabulary.snake(other.parameter.name) != name}
            if free := [role for role in offers[slot] if role not in taken or self._is_a_rate(slot, role)]:
                roles[slot] = free[0]
            elif offers[slot] == ["penalty"]:
                roles[slot] = "other penalty"
        return roles

    def source(self, roles: Roles, values: Mapping[str, str], literals: Mapping[Slot, Any] = {}) -> list[str]:
        """The lines that prepare the call, then the call. `values` has an expression for each role."""
        given = {s: calls.literal(self.default(s)) for s in self.slots if s.parameter.name in self.settings}
        given |= {slot: values[role] for slot, role in roles.items() if role in values}
        given |= {slot: repr(value) for slot, value in literals.items()}
        texts: dict[str, dict[Parameter, str | None]] = defaultdict(dict)
        for slot in self.slots:
            texts[slot.place][slot.parameter] = given.get(slot)
        lent, replaced = calls.keywords(texts["script"]), calls.keywords(texts["constant"])
        lines = [f"{self.script}.update({lent})"] * bool(lent)
        lines += [f"set_constants(target.{self.name}, {replaced})"] * bool(replaced)
        holder = f"target.{self.name}".rpartition(".")[0]
        if self.owner and not self.function.static:
            built = (
                f"object.__new__({holder})"
                if self.bare
                else f"{holder}({calls.arguments(texts['constructor'])})"
            )
            lines += [f"model = {built}", *[f"model.{self.before}()"] * bool(self.before)]
            lines += [f"model.{p.name} = {text}" for p, text in texts["attribute"].items() if text]
            holder = "model"
        if self.function.name == "__init__":
            return [*lines, "model"]
        call = f"{holder}.{self.function.name}({calls.arguments(texts['argument'])})"
        if self.partner is None:
            return [*lines, call]
        own = {parameter.name: text for parameter, text in texts["argument"].items()}
        theirs = {p: own.get(p.name) or _stand_in(p, values) for p in self.partner.parameters}
        return [*lines, f"(slope := {call}, {holder}.{self.partner.name}({calls.arguments(theirs)}))"]

    @property
    def script(self) -> str:
        """The expression for its module's variables."""
        return f"target.{self.name}.__globals__"

    def borrowing(self, code: str | None = None) -> str | None:
        """Why it cannot be judged, if it reads the script's data in a way that no call makes up for."""
        given = [*self.function.parameters, *(self.owner.parameters if self.owner else ())]
        arguments = {role for p in given for role in vocabulary.roles(p.name, "Xy")[:1]}
        lent = {slot.parameter.name for slot in self.slots if slot.place == "script"}
        for name in sorted(self.function.variables):
            roles = vocabulary.roles(name, ("X", "y", "m", "n", "table"))
            ignores_argument = name in self.function.reads and arguments & {*roles[:1]}
            is_set = name in lent and (code is None or "__globals__" in code)
            if roles and (ignores_argument or not is_set) and not self._suggested(name, ["steps"]):
                return f"it reads the script's own `{name}`, which fits no other data; pass it as an argument"
        return None


def _stand_in(parameter: Parameter, values: Mapping[str, str]) -> str | None:
    """A partner may call the data by other names, and may take the slope."""
    data = vocabulary.roles(parameter.name, "Xy")
    return values[data[0]] if data else "slope" if parameter.required else None


def _suits(default: Any, role: str) -> bool:
    number = isinstance(default, int | float) and not isinstance(default, bool)
    if role in ("X", "y", "table") and default is ...:
        return True
    if role == "intercept":
        return number and default != 1  # a 1 more likely asks for a column of ones
    if role in ("X", "y", "table", "theta", "prediction", "seed", "m", "n", "classes"):
        return default is None or (number and role in ("n", "classes"))
    if role == "steps":
        return default is None or (number and default >= 1)
    return number or (default is None and role in ("batch", "rate", "degree"))
