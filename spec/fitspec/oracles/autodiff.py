"""Gradients by JAX, from the loss alone.

Every input is padded with zeros to one shape and masked, so each family is compiled once.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from fitspec.oracles.families import SOFTMAX, Array, Family

ROWS, COLUMNS, CLASSES = 320, 16, 8


@cache
def _compiled(family: Family) -> Callable[..., Any]:
    import jax
    import jax.numpy as jnp

    def loss(theta: Any, X: Any, targets: Any, weights: Any, offsets: Any) -> Any:
        return weights @ family.row_losses(jnp, X @ theta + offsets, targets)

    return jax.jit(jax.grad(loss))


def _padded(array: Array, *shape: int) -> Array:
    padded = np.zeros(shape[: array.ndim])
    padded[tuple(map(slice, array.shape))] = array
    return padded


def gradient(family: Family, theta: Array, X: Array, y: Array) -> Array:
    import jax

    # A padded class gets a score so low that its probability is zero. Minus infinity would make the loss NaN.
    offsets = -1e30 * (np.arange(CLASSES) >= theta.shape[1]) if family is SOFTMAX else 0.0
    with jax.enable_x64(True), jax.numpy_rank_promotion("allow"):
        padded = _compiled(family)(
            _padded(theta, COLUMNS, CLASSES),
            _padded(X, ROWS, COLUMNS),
            _padded(family.targets(y, theta), ROWS, CLASSES),
            _padded(np.full(len(X), 1 / len(X)), ROWS),
            offsets,
        )
        return np.asarray(padded)[tuple(map(slice, theta.shape))]
