"""A place to call: a function, or a method with the constructor, attributes and variables that feed it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from fitspec.targets.binding import layouts, vocabulary
from fitspec.targets.host import Class, Function, Host, Parameter

DATA = ("X", "y", "table", "held_X", "held_y", "m", "n", "classes")
MOST_FEATURES = 15  # with the ones, as many columns as the autodiff oracle takes
_SHOWN_BY_USE = ("steps", "table", "tolerance", "degree")
_LINEAR_SYSTEM = {"A": "X", "x": "theta", "x0": "theta", "b": "y"}  # Ax = b
_SETTINGS = ("theta", "intercept", "rate", "steps", "penalty", "batch", "tolerance", "degree")


class Slot(NamedTuple):
    """Somewhere to put a value."""

    place: str  # "constructor", "attribute", "argument", "script" for a module's variable, or "constant"
    parameter: Parameter


Roles = dict[Slot, str]


class Unbound(Exception):
    """No way was found to call this as an operation. The message says what stood in the way."""


class Crashes(Unbound):
    """Its parameters are understood, but it raises however it is called."""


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
    results: dict[Any, Any] = field(default_factory=dict, repr=False)  # of the fits that were run here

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
        """A dictionary of options stands for its entries, and an optimiser for its own parameters."""
        entries = [entry for function in self.code for entry in function.usage.entries]
        for parameter in parameters:
            keys = {key: default for holder, key, default in entries if holder == parameter.name}
            knobs = any(vocabulary.roles(key, ["rate", "steps", "penalty"]) for key in keys)
            if parameter.name in self.settings:
                yield parameter
            elif knobs and vocabulary.is_a(parameter.name, "options"):
                yield from (
                    Parameter(key, not keys[key], next(iter(keys[key]), None), within=parameter)
                    for key in keys
                )
            elif optimiser := self._optimiser_for(parameter):
                whole = replace(parameter, maker=f"target.{optimiser.name}")
                yield from (replace(each, within=whole) for each in optimiser.parameters)
            else:
                yield parameter

    def _optimiser_for(self, parameter: Parameter) -> Class | None:
        """The first class that is named as one, takes a rate, and has a method that this code calls."""
        if not (parameter.required and vocabulary.has_role(parameter.name, "solver")):
            return None
        suited = (
            each
            for each in self.host.inventory.classes.values()
            if each is not self.owner and vocabulary.says(each.name, "optimiser")
            if any(vocabulary.has_role(p.name, "rate") for p in each.parameters)
            if any(not method.stub and name in self.function.uses for name, method in each.methods.items())
        )
        return next(suited, None)

    def _script_variables(self) -> Iterator[Parameter]:
        """Those that describe the script's data are always set, since its values fit no other data."""
        for variable in (variable for function in self.code for variable in function.script):
            describes = vocabulary.roles(variable.name, DATA) or "side" in self.aliases(variable.name)
            if describes and not self.suggested(variable.name, ["steps"]):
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
    def widths(self) -> list[int]:
        """The numbers of features above three that its code may be written for, with or without the ones."""
        sizes = [
            size for function in self.code for size in function.usage.sizes if 4 <= size <= MOST_FEATURES
        ]
        return [n for size in sizes[:2] for n in (size - 1, size) if n > 3]

    @cached_property
    def keys(self) -> list[str]:
        """What it looks up in its data."""
        keys = dict.fromkeys(key for function in self.code for key in function.usage.keys)
        given = [key for key in keys if not any(key in function.usage.made for function in self.code)]
        given.sort(key=lambda key: bool(vocabulary.roles(key, _SETTINGS)))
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
        if name in _LINEAR_SYSTEM and self._is_linear_system():
            return [role for role in among if role == _LINEAR_SYSTEM[name]]
        if slot.place == "constant":  # whether a number in the body is a penalty cannot be told
            among = [role for role in among if not role.endswith("penalty")]
        return self._as_called(slot.parameter, among) or self._fillers(slot, among)[:1]

    def _is_linear_system(self) -> bool:
        names = [parameter.name for parameter in self.function.parameters]
        return {"A", "b"} <= {*names} and not any(vocabulary.has_role(name, "y") for name in names)

    def _as_called(self, parameter: Parameter, among: Sequence[str]) -> list[str]:
        """What the file's own calls pass tells an unknown name's role, or the likelier of several."""
        own = self._offers(parameter.name, among)
        own = [role for role in own if not (parameter.examples and role.endswith("function"))]
        given = [role for word in parameter.given_as for role in vocabulary.roles(word, among)]
        if len(parameter.name) == 1 and parameter.given_as[-1:] in (("n_samples",), ("n_features",)):
            own = []  # `m` is then no slope
        return list(dict.fromkeys([role for role in given if role in own or not own] + own))

    def _fillers(self, slot: Slot, among: Sequence[str]) -> list[str]:
        """The ways to fill a parameter that has no role, with a value that cannot be the wrong one."""
        safe = {
            "any unread": self.is_unread(slot),
            "any ignored": slot.parameter.ignored,
            "any example": any(each == 0 or isinstance(each, str | bool) for each in slot.parameter.examples),
        }
        return [role for role in safe if safe[role] and role in among]

    def is_unread(self, slot: Slot) -> bool:
        """Whether it is the constructor's, and the method reads nothing by that name."""
        return (
            slot.place == "constructor"
            and not slot.parameter.within
            and not {*self.aliases(slot.parameter.name)} & self.function.uses
        )

    def is_for_another_method(self, slot: Slot) -> bool:
        others = [m for m in self.owner.methods.values() if m.name != "__init__"] if self.owner else []
        return self.is_unread(slot) and any({*self.aliases(slot.parameter.name)} & m.uses for m in others)

    def _offers(self, name: str, among: Sequence[str]) -> list[str]:
        own, used = vocabulary.roles(name, among), self.suggested(name, among)
        if "momentum" in used:
            return ["momentum"]
        if self.is_stepped(name) and {*own} & {"rate", "penalty"}:  # `alpha` and `beta` may be the line's
            return [role for role in among if role in ("theta", "intercept")]
        if vocabulary.is_known(name):  # a letter says less than its use does
            telling = [role for role in used if len(name) == 1 and role in _SHOWN_BY_USE]
            telling += ["table"] * ("table" in used and "df" in self.aliases(name) and "X" not in own)
            telling = [role for role in telling if role != "table" or "y" not in own]
            telling += ["tolerance"] * ("tolerance" in used and vocabulary.has_role(name, "threshold"))
            return list(dict.fromkeys(telling + own))
        return used

    def is_stepped(self, name: str) -> bool:
        """Whether descent changes it."""
        return self.suggested(name, ["intercept", "rate"]) == ["intercept"]

    def suggested(self, name: str, among: Sequence[str]) -> list[str]:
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

    @property
    def script(self) -> str:
        """The expression for its module's variables."""
        return f"target.{self.name}.__globals__"

    def shadows(self) -> dict[str, str]:
        """The script's data that it reads beside an argument of that kind: each name, with "X" or "y"."""
        given = [*self.function.parameters, *(self.owner.parameters if self.owner else ())]
        arguments = {side for parameter in given for side in _side(parameter.name)}
        read = self.function.variables & self.function.reads
        return {name: side for name in sorted(read) for side in _side(name) if side in arguments}

    def borrowing(self, code: str | None = None) -> str | None:
        """Why it cannot be judged, if it reads the script's data in a way that no call makes up for."""
        lent = {slot.parameter.name for slot in self.slots if slot.place == "script"}
        for name in sorted(self.function.variables):
            is_set = name in lent and (code is None or "__globals__" in code)
            is_data = vocabulary.roles(name, ("X", "y", "m", "n", "table"))
            if is_data and not is_set and not self.suggested(name, ["steps"]):
                return f"it reads the script's own `{name}`, which fits no other data; pass it as an argument"
        return None


def _side(name: str) -> list[str]:
    return [role.replace("table", "X") for role in vocabulary.roles(name, ["X", "y", "table"])[:1]]
