"""The arrays inside whatever a call returns, each with the expression that reaches it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fitspec.oracles.families import Array
from fitspec.targets.bound import numeric


class Piece(NamedTuple):
    expression: str  # "out[1]", "model.weights"
    name: str  # what the target calls it, if anything
    value: Array
    by_rows: bool = False  # it is the sum of a value for each row

    def summed(self) -> "Piece":
        return Piece(f"np.sum({self.expression})", self.name, self.value.sum(keepdims=True), by_rows=True)


def pieces(expression: str, value: Any, name: str = "", names: tuple[str, ...] = ()) -> Iterator[Piece]:
    """`names` are those of a returned tuple's items, read from the source."""
    array = numeric(value)
    if array is not None:
        yield Piece(expression, names[0] if len(names) == 1 else name, array)
    if isinstance(value, dict) and list(value) in ([0, 1], [1, 0]):  # an entry for each class
        stacked = f"[each for _, each in sorted({expression}.items())]"
        yield from list(pieces(stacked, [value[0], value[1]], name))[:1]
    elif isinstance(value, dict) and len(value) <= 20:
        for key, item in value.items():
            yield from pieces(f"{expression}[{key!r}]", item, str(key))
    elif isinstance(value, list) and len(value) > 8 and all(isinstance(item, dict) for item in value):
        for key in (key for key in value[0] if all(key in item for item in value)):  # a record for each step
            column = f"[each[{key!r}] for each in {expression}]"
            yield from list(pieces(column, [item[key] for item in value], str(key)))[:1]
    elif (
        isinstance(value, list)
        and len(value) <= max(8, len(names))
        and (array is None or len(value) in (2, len(names)))
    ):
        for i, item in enumerate(value):
            yield from pieces(f"{expression}[{i}]", item, names[i] if len(names) == len(value) else name)


def as_table(values: Array, rows: int, transposed: bool = False) -> Array:
    """The values with one row for each of `rows` things. `transposed` settles a square table."""
    if values.ndim == 2 and values.shape[1] == rows and (transposed or values.shape[0] != rows):
        values = values.T
    return np.reshape(values, (rows, -1))
