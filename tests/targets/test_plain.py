"""What comes back from a target is data, and crosses the pipe unchanged."""

import enum
import io
import itertools
from collections import namedtuple

import jax.numpy as jnp
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis.extra import numpy as arrays

from fitspec.targets import wire
from fitspec.targets.plain import Opaque, plain


class Thing:
    pass


def sent(value):
    stream = io.BytesIO()
    wire.send(stream, value)
    stream.seek(0)
    return wire.receive(stream)


@pytest.mark.parametrize(
    ("value", "dtype", "shape"),
    [
        (np.float64(1), "float64", ()),
        (np.bool_(True), "bool", ()),
        (np.ones((1, 2), "int8").view(np.matrix), "int8", (1, 2)),
        (jnp.ones(2, "float32"), "float32", (2,)),
        (jnp.ones(2, "bfloat16"), "float32", (2,)),
        (scipy.sparse.eye_array(2), "float64", (2, 2)),
    ],
)
def test_arrays_of_any_library_become_ndarrays(value, dtype, shape):
    result = sent(plain(value))
    assert (type(result), result.dtype, result.shape) == (np.ndarray, dtype, shape)


def test_containers_become_lists_and_dicts():
    pair = namedtuple("Pair", "a b")(range(2), (n for n in "ab"))
    assert plain({np.int64(1): pair, "x": (None, 2.5)}) == {1: [[0, 1], ["a", "b"]], "x": [None, 2.5]}


def test_no_class_of_the_target_gets_through():
    number, text = enum.IntEnum("Number", "one").one, enum.StrEnum("Text", "a").a
    result = sent(plain([Thing(), number, text, np.array([Thing()]), {Thing(): 0}]))
    assert [type(item) for item in result[:3]] == [Opaque, int, str]
    assert result[3][0] == Opaque("Thing")
    assert [type(key) for key in result[4]] == [str]


def test_endless_values_end():
    loop = []
    loop.append(loop)
    assert plain(loop) == [Opaque("list")]
    assert plain(itertools.count()) == Opaque("overlong count")


def test_a_long_history_stays_a_list_and_travels_as_one_block():
    history = plain(list(np.arange(40_000, dtype="float32")))
    stream = io.BytesIO()
    wire.send(stream, history)
    assert stream.tell() < 4 * 40_000 + 1000
    result = sent(history)
    assert (type(result), type(result[7]), result[7].dtype, result[7]) == (list, np.ndarray, "float32", 7)


@settings(derandomize=True, deadline=None)
@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_cross_the_wire_unchanged(array):
    for view in (array, array.T):
        np.testing.assert_array_equal(sent(view), view)
        assert sent(view).dtype.name == view.dtype.name


def test_large_read_only_arrays_arrive_writable():
    array = np.arange(90_000.0).reshape(300, 300)
    array.flags.writeable = False
    for view in (array, array.T, array[::2]):
        np.testing.assert_array_equal(sent(view), view)
        assert sent(view).flags.writeable
