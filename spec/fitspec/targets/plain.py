"""Turn whatever a target returns into data that can be read without the target's classes."""

from collections import deque
from collections.abc import Iterator, Mapping, MappingView, Set
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from fitspec.targets.host import Function

MOST_ITEMS = 100_000  # taken from an iterator, which may never end


@dataclass(frozen=True)
class Opaque:
    """A value that is not data."""

    type_name: str


class Rows(list[np.ndarray]):
    """Many small arrays of one shape and dtype, such as a loss history. They are pickled as one block."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _split, (np.array(self),)


def _split(block: np.ndarray) -> list[np.ndarray]:
    return [block[i, ...] for i in range(len(block))]


_KEPT = {type(None), bool, int, float, complex, str, Fraction, Decimal, Opaque, Function}


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """`value` as arrays, numbers, strings, lists and dicts. Arrays may share memory with it."""
    kind = type(value)
    if kind in _KEPT:
        return value
    if isinstance(value, np.number):
        return _array(value, within)
    if isinstance(value, str):
        return str.__str__(value)
    for number in (int, float):
        if isinstance(value, number):
            return number(value)
    if id(value) in within:
        return Opaque(kind.__name__)
    within = (*within, id(value))
    if isinstance(value, Mapping):
        return {_key(key): plain(item, within) for key, item in value.items()}
    if isinstance(value, list | tuple | deque | Set | MappingView):
        return _list(value, within)
    if isinstance(value, Iterator | range):
        items = list(islice(value, MOST_ITEMS + 1))
        return _list(items, within) if len(items) <= MOST_ITEMS else Opaque(f"overlong {kind.__name__}")
    if hasattr(kind, "__array__") or hasattr(kind, "toarray"):
        try:
            return _array(value, within)
        except TypeError:  # an array of something that NumPy cannot hold, such as a JAX random key
            pass
    return Opaque(kind.__name__)


def _key(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_key, key))
    data = plain(key)
    if isinstance(data, np.ndarray) and data.ndim == 0:
        return data.item()
    return data if type(data) in _KEPT - {Opaque} else str(key)


def _list(values: Any, within: tuple[int, ...]) -> list[Any]:
    items = [plain(item, within) for item in values]
    if len(items) > 100 and set(map(type, items)) == {np.ndarray} and items[0].size < 1000:
        alike = len({(item.dtype, item.shape) for item in items}) == 1
        return Rows(items) if alike and not items[0].dtype.hasobject else items
    return items


def _array(value: Any, within: tuple[int, ...]) -> np.ndarray:
    if hasattr(type(value), "toarray"):
        value = value.toarray()
    if hasattr(type(value), "detach"):
        value = value.detach().cpu()
        value = (value.float() if "bfloat" in str(value.dtype) else value).numpy()
    array = np.asarray(value)
    if array.dtype.isbuiltin == 2:  # a type added to NumPy, such as bfloat16
        return array.astype(np.float32)
    if array.dtype == np.longdouble:  # Python has no such number
        return array.astype(float)
    if array.dtype.hasobject:
        items = (plain(item, within) for item in array.ravel().tolist())
        return np.fromiter(items, object, array.size).reshape(array.shape)
    return array
