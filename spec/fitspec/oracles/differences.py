"""Gradients by finite differences, from the loss alone."""

from collections.abc import Callable

import numpy as np

from fitspec.oracles.families import Array, Family


def natural_steps(theta: Array, X: Array) -> Array:
    """For each parameter, a power of two by which it can move and change no score by more than 1."""
    largest = np.abs(X).max(axis=0)
    steps = 2.0 ** -np.ceil(np.log2(np.where(largest > 0, largest, 1)))
    return np.broadcast_to(steps.reshape(-1, *[1] * (theta.ndim - 1)), theta.shape)


def gradient(family: Family, theta: Array, X: Array, y: Array) -> Array:
    """SciPy's eighth-order differences. Two refinements reach rounding level; more only add noise."""
    from scipy.differentiate import jacobian

    steps, targets = natural_steps(theta, X), family.targets(y, theta)

    def losses(moves: Array) -> Array:
        points = theta + steps * moves.reshape(theta.size, -1).T.reshape(-1, *theta.shape)
        scores = np.einsum("ij,pj...->pi...", X, points)
        return family.row_losses(np, scores, targets).mean(axis=1).reshape(moves.shape[1:])

    return jacobian(losses, np.zeros(theta.size), maxiter=2).df.reshape(theta.shape) / steps


def central(loss: Callable[[Array], Array], theta: Array, steps: Array) -> Array:
    """(J(θ + h) − J(θ − h)) / 2h for each parameter: few calls, for a loss that is costly or coarse."""
    moves = np.diag(steps.ravel()).reshape(-1, *theta.shape)
    rises = [float(loss(theta + move)) - float(loss(theta - move)) for move in moves]
    return np.reshape(rises, theta.shape) / (2 * steps)
