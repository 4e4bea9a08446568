"""The ways in which code expects its arrays, as expressions in the specification's X, y and θ."""

from collections.abc import Collection, Iterator, Set
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import product

from fitspec.errors import Raised
from fitspec.oracles.families import LINEAR, SOFTMAX, Array, Family
from fitspec.targets.binding import tables
from fitspec.targets.bound import Shape

CONTAINERS = {
    "array": "{}",
    "list": "np.asarray({}).tolist()",
    "matrix": "np.asmatrix({})",
    "torch": "torch.tensor(np.array({}), dtype=torch.float32)",
    "torch64": "torch.tensor(np.array({}))",
    "jax": "jnp.asarray({})",
    "pandas": "in_pandas({})",
    "sparse": "in_sparse({})",
}
_IMPORTS = {
    "torch.tensor(": "import torch",
    "jnp.asarray(": "import jax.numpy as jnp",
    "pd.DataFrame": "import pandas as pd",
    "io.StringIO(": "import io",
    "in_pandas(": "from fitspec.targets.holders import in_pandas",
    "in_sparse(": "from fitspec.targets.holders import in_sparse",
    "Bunch(": "from fitspec.targets.holders import Bunch",
    "training_rows(": "from fitspec.targets.folds import training_rows",
    "set_constants(": "from fitspec.targets.constants import set_constants",
}
_MAKE_ARRAYS = {"array", "asarray", "matrix", "asmatrix", "append", "insert"}
_OF_FRAMES = {"iloc", "loc", "to_numpy", "values", "columns", "iterrows", "itertuples", "drop", "reset_index"}
_OF_FRAMES |= {"DataFrame", "Series", "concat", "assign", "corr", "to_frame"}
_VECTORS = {"flat": "{}", "column": "{}[:, None]", "row": "{}[None, :]"}
_LABELS = {
    "signed": "2 * y - 1",
    "signed column": "2 * y[:, None] - 1",
    "from one": "y + 1",
    "from one column": "y[:, None] + 1",
    "one-hot": "np.eye({k})[y.astype(int)]",
    "one-hot columns": "np.eye({k})[y.astype(int)].T",
}
RENUMBERED = {"signed": "flat", "signed column": "column", "from one": "flat", "from one column": "column"}
EACH = 1000  # the tier that takes one sample at a time


def containers(libraries: Collection[str], uses: Set[str], lists: bool) -> list[str]:
    """The kinds of array that code may expect, going by what it imports and the names that it mentions.

    `lists` says that its annotations ask for them.
    """
    framed = uses & _OF_FRAMES or ("pandas" in libraries and "insert" in uses)
    offered = {
        "array": True,
        **{name: name.removesuffix("64") in libraries for name in ("torch", "torch64", "jax")},
        "list": not uses & {"shape", "T"} or bool(uses & _MAKE_ARRAYS),
        "matrix": "numpy" in libraries and not {"torch", "jax"} & {*libraries},
        "pandas": bool(framed and find_spec("pandas")),
        "sparse": bool(uses & {"sparse", "tocsr", "csr_matrix", "toarray", "todense", "getrow"})
        or ("scipy" in libraries and "multiply" in uses),
    }
    return list(
        dict.fromkeys(
            ["list"] * (lists and "shape" not in uses) + [name for name in offered if offered[name]]
        )
    )


def program(*lines: str) -> str:
    """The lines, after the imports that they need."""
    return "\n".join(
        [*(line for mark, line in _IMPORTS.items() if any(mark in each for each in lines)), *lines]
    )


@dataclass(frozen=True)
class Layout:
    ones: str = (
        "any"  # where X has its ones: "any", "first", "last"; or none: "own first", "own last", "apart"
    )
    x: str = "rows"  # or "columns"; "vector" for one feature; "each" is a sample at a time
    y: str = "flat"
    theta: str = "flat"  # or "column", "row"; for one feature "scalar"; with the intercept "pair" or "dict"
    container: str = "array"
    features: int | None = None  # the only number of features that it takes
    table: str = tables.JOINED  # how X and y are joined, if they are one argument

    @property
    def shape(self) -> Shape:
        ones = self.ones != "any"
        return Shape(ones, self.features and self.features + ones, fewest_rows=2)

    @property
    def adds_ones(self) -> bool:
        """Whether X is given with no column for the intercept."""
        return self.ones not in ("any", "first", "last")

    @property
    def outline(self) -> "Layout":
        """The first layout whose arrays have the same shapes as this one's."""
        ones = {"last": "first", "any": "first", "own last": "own first"}.get(self.ones, self.ones)
        return replace(self, ones=ones, y=RENUMBERED.get(self.y, self.y))

    @property
    def holders(self) -> tuple[str, str, bool]:
        """What decides the keys and attributes that its arguments have."""
        return self.container, self.table, self.theta == "dict"

    def wrap(self, expression: str) -> str:
        return CONTAINERS[self.container].format(expression)

    def samples(self, design: str, features: str) -> str:
        if self.ones == "last":
            design = f"np.roll({design}, -1, axis=1)"
        X = features if self.adds_ones else design
        return self.wrap(
            {"columns": f"{X}.T", "vector": f"{X}[:, 0]".replace("[:, 1:][:, 0]", "[:, 1]")}.get(self.x, X)
        )

    def labels(self, classes: str) -> str:
        text = _LABELS[self.y].format(k=classes) if self.y in _LABELS else _VECTORS[self.y].format("y")
        return self.wrap(text)

    def joined(self, design: str, features: str) -> str:
        """X and y as one argument."""
        if self.table.startswith("np.column_stack"):
            return self.wrap(
                self.table.format(X=replace(self, container="array").samples(design, features), y="y")
            )
        return self.table.format(X=self.samples(design, features), y=self.labels("2"))

    def parameters(self, table: bool) -> dict[str, str]:
        """θ whole, or as weights and an intercept. A `table` has a column for each class."""
        whole = "np.roll(theta, -1, axis=0)" if self.ones.endswith("last") else "theta"
        weights = "theta[1:]" if self.ones == "apart" else whole
        if self.theta == "scalar":
            weights = "theta[-1]"
        elif table:
            weights = self.wrap(f"{weights}.T" if self.theta == "row" else weights)
        else:
            weights = self.wrap(_VECTORS.get(self.theta, "{}").format(weights))
        intercept = "theta[0][:, None]" if table and self.x == "columns" else "theta[0]"
        if self.container.startswith(("torch", "jax")):
            intercept = self.wrap(intercept)
        if self.theta == "pair":
            weights = f"[{weights}, {intercept}]"
        elif self.theta == "dict":
            weights = (
                f"dict.fromkeys(['w', 'W', 'weights'], {weights}) | dict.fromkeys(['b', 'bias'], {intercept})"
            )
            weights = f"Bunch({weights})"
        return {"theta": weights, "intercept": intercept}

    def restore(self, values: Array) -> Array:
        """Values laid out like the target's θ, in the specification's order."""
        return values[[-1, *range(len(values) - 1)]] if self.ones.endswith("last") else values


class DeadEnds:
    """The layouts that an error has ruled out, so that they need not be tried."""

    def __init__(self) -> None:
        self._outlines: set[Layout] = set()
        self._containers: dict[tuple[str, str, bool], bool] = {}

    def __contains__(self, layout: Layout) -> bool:
        return layout.outline in self._outlines or self._containers.get(layout.holders, False)

    def note(self, layout: Layout, error: Raised | None = None) -> None:
        """An error about shapes repeats for the same shapes. A missing name at first repeats for all."""
        kind = error and error.kind
        self._containers.setdefault(layout.holders, kind in ("NameError", "AttributeError", "KeyError"))
        if kind in ("ValueError", "IndexError", "TypeError") and layout.y not in RENUMBERED:
            self._outlines.add(layout.outline)


def tier(
    number: int, family: Family, roles: Collection[str], kinds: list[str], ones: list[str], keys: list[str]
) -> Iterator[Layout]:
    """Tier 0 takes any number of features, `EACH` one sample at a time, and any other that many features.

    A later tier hides faults that an earlier one shows, so it is for code that the earlier ones do not fit.
    """
    apart, takes_y, takes_theta = "intercept" in roles, "y" in roles, "theta" in roles
    ys = ["flat", "column", "row"] if takes_y else ["flat"]
    if family is not LINEAR and takes_y:
        at = 1 if family is SOFTMAX else 3  # to a softmax, a column of labels is one class
        ys[at:at] = ["one-hot", "one-hot columns"]
        ys += ["signed", "signed column"] * (family is not SOFTMAX)
        ys += ["from one", "from one column"] * ("classes" in roles or (family is SOFTMAX and takes_theta))
        ys.sort(
            key=lambda y: "classes" in roles and y not in ("flat", "one-hot", "from one", "from one column")
        )
    thetas = ["flat", "row"] if family is SOFTMAX else ["flat", "column", "row"]
    places = list(product(["apart"] if apart else ones, thetas if takes_theta else ["flat"]))
    places += [("apart", form) for form in ("pair", "dict") if takes_theta and not apart]
    xs = {0: ["rows", "columns"], 1: ["vector", "rows"], EACH: ["each"]}.get(number, ["rows"])
    if number == EACH:
        places, ys = [place for place in places if place[1] == "flat"], ys[:1]
    elif number:
        lone = [("apart" if apart else "any", "scalar")] * (
            number == 1 and (takes_theta or "prediction" in roles) and (apart or "any" in ones)
        )
        places = lone + [place for place in places if place[0] != "any"]
        ys = [y for y in ys if y in ("flat", "column", "signed")]
    forms = tables.forms(keys, "file" in roles) if {"table", "file"} & {*roles} else [tables.JOINED]
    for table, container, x, (place, theta), y in product(forms, kinds, xs, places, ys):
        held = container in ("array", "list") or table in (tables.PAIR, tables.BATCHES)
        if table != tables.JOINED and (not held or x == "each"):
            continue
        if x == "columns" and table not in (tables.JOINED, tables.PAIR):
            continue
        if x == "columns" and y in ("column", "signed column", "one-hot") and family is not SOFTMAX:
            continue
        flat = (takes_y and y == "flat") or (takes_theta and theta == "flat")
        ones_in_vector = x == "vector" and place in ("first", "last")
        if not (
            (container == "matrix" and flat)
            or ones_in_vector
            or (family is SOFTMAX and number)
            or ((place, theta) == ("any", "scalar") and x != "vector")
        ):
            yield Layout(place, x, y, theta, container, None if number in (0, EACH) else number, table)
