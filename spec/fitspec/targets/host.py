"""What the binder knows of a target: an inventory of its definitions, and a way to run code beside them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from fitspec.targets.usage import Usage


@dataclass(frozen=True)
class Parameter:
    """One named parameter. `self`, `*args` and `**kwargs` are not listed."""

    name: str
    required: bool = True
    default: Any = None  # None, a bool, a number or a string; any other default is `...`
    positional_only: bool = False
    keyword_only: bool = False
    within: "Parameter | None" = None  # the dictionary of options, or the optimiser, that holds it
    maker: str = ""  # the class that its value is built from
    callee: str = ""  # the other function in whose body it is a constant
    ignored: bool = False  # the function never reads what is passed
    given_as: tuple[str, ...] = ()  # the names of what the file's own calls pass
    examples: tuple[Any, ...] = ()  # a number or a text that they pass


@dataclass(frozen=True)
class Function:
    """A function or method. The three sets and `usage` include the target's code that it calls."""

    name: str
    parameters: tuple[Parameter, ...]
    location: str = ""  # "model.py:14"
    uses: frozenset[str] = frozenset()  # every global and attribute name that its code mentions
    variables: frozenset[str] = frozenset()  # module-level data that it reads, whether loaded or left out
    attributes: frozenset[str] = frozenset()  # the data in `self.name` that it reads
    returns: tuple[str, ...] = ()  # the source of each item of its last `return`: ("theta", "costs")
    loops: bool = False  # it has a `for` or `while` statement of its own
    static: bool = False  # a method that can be called on the class
    usage: Usage = field(default_factory=Usage)
    script: tuple[Parameter, ...] = ()  # those of `variables` that can be set for a call
    constants: tuple[Parameter, ...] = ()  # the numbers in its body that can be set for a call
    reads: frozenset[str] = frozenset()  # the global names that its own code reads
    foreign: bool = False  # it is an installed library's
    stub: bool = False  # its body is only `pass`, `...` or `raise NotImplementedError`


@dataclass(frozen=True)
class Class:
    """A class, with its constructor's parameters and its methods, inherited and private ones included."""

    name: str
    parameters: tuple[Parameter, ...]
    methods: Mapping[str, Function]
    location: str = ""
    bases: tuple[str, ...] = ()  # the names of all its ancestors


@dataclass(frozen=True)
class Inventory:
    """Everything that a target defines."""

    functions: Mapping[str, Function] = field(default_factory=dict)
    classes: Mapping[str, Class] = field(default_factory=dict)
    selected: str | None = None  # the Name of "target:Name"; the other definitions are only its context
    libraries: frozenset[str] = frozenset()  # top-level packages that its source imports: "torch", "jax"
    lost: Mapping[str, str] = field(
        default_factory=dict
    )  # functions and classes that could not be defined: why
    left_out: tuple[str, ...] = ()  # "lines 40-52: driver code", "line 3: import seaborn (not installed)"


class Host(Protocol):
    """A loaded target."""

    timeout: float  # the seconds that one call may take

    @property
    def inventory(self) -> Inventory:
        """Raises `Unloadable` if the target could not be loaded."""

    def run(self, code: str, variables: Mapping[str, Any], *, seed: int = 0, patience: float = 1) -> Any:
        """Execute `code` and return what it assigns to `result`, as plain data (None if it assigns nothing).

        The code sees `target`, whose attributes are the inventory's names, `np`, `describe`, its own copies
        of `variables`, and the names that earlier calls assigned. The global random generators are seeded
        with `seed` first. `patience` multiplies the time limit.

        Raises `Raised`, `Unwritten`, `Stopped`, or `Undecided` if the code needs something left out.
        """

    def close(self) -> None:
        """Release the target and any process that it runs in."""
