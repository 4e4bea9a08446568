"""Inputs for polynomials, splits and metrics."""

from typing import Any

import numpy as np

from fitspec.strategies import Case, Draw, Inputs, generator, integers, single, two_stages
from fitspec.strategies.points import rows


def _powers(operation: Any, draw: Draw, by_hand: bool) -> Case:
    m, n = draw(1, 2 if by_hand else 40), operation.shape.width or draw(1, 3)
    if by_hand:
        return {"X": integers(draw, -3, 3, m, n), "degree": draw(1, 3)}
    return {"X": single(generator(draw).normal(size=(m, n)) * 10.0 ** draw(-3, 3)), "degree": draw(1, 6 - n)}


def _curve(draw: Draw, by_hand: bool, degree: int, spare: int) -> Case:
    """Points spread over an interval around zero, enough to determine the polynomial and `spare` more."""
    m = degree + 1 + spare + draw(0, 2 if by_hand else 12)
    if by_hand:
        return {"X": np.arange(m, dtype=float)[:, None] - m // 2, "y": integers(draw, -3, 3, m)}
    rng = generator(draw)
    x = rng.permutation(np.linspace(-1.25, 1.5, m) + rng.uniform(-0.5, 0.5, m) / m)
    return {"X": single(x[:, None]), "y": single(np.sin(rng.uniform(1, 3) * x + 1) + rng.normal(size=m) / 8)}


def _polynomial_fit(operation: Any, draw: Draw, by_hand: bool) -> Case:
    degree = draw(1, 2 if by_hand else 3)
    if not by_hand and not operation.shape.width and draw(0, 1):
        rng = generator(draw)
        return {"X": single(rng.normal(size=(24, 2))), "y": single(rng.normal(size=24)), "degree": 2}
    return _curve(draw, by_hand, degree, 1) | {"degree": degree}


def _polynomial_point(operation: Any, draw: Draw, by_hand: bool) -> Case:
    from math import comb

    case = _powers(operation, draw, by_hand)
    terms = comb(case["X"].shape[1] + case["degree"], case["degree"])
    return case | {"theta": integers(draw, -2, 2, terms)}


def _cross_validation(operation: Any, draw: Draw, by_hand: bool) -> Case:
    degree = draw(1, 1 if by_hand else 2)
    case = _curve(draw, by_hand, degree, degree + 1)
    return case | {"degree": degree, "k": draw(2, min(len(case["y"]), 6))}


def _choice(operation: Any, draw: Draw, by_hand: bool) -> Case:
    degrees = [[1, 2], [2, 1]][draw(0, 1)] if by_hand else [[3, 1, 2], [2, 3], [1, 3]][draw(0, 2)]
    case = _curve(draw, by_hand, max(degrees), 2 if by_hand else 7)
    return case | {"degrees": degrees, "k": draw(3, 5)}


def _folds(operation: Any, draw: Draw, by_hand: bool) -> Case:
    if (fewest := operation.shape.fewest_rows) > 1:  # each fold is fitted
        return {"m": fewest + draw(0, 3 if by_hand else 40), "k": draw(2, 5)}
    m = draw(2, 7) if by_hand else rows(draw, 2)
    return {"m": m, "k": draw(2, min(m, 12))}


def _split(operation: Any, draw: Draw, by_hand: bool) -> Case:
    train, validation, test = (draw(1, 3 if by_hand else 60) for _ in range(3))
    return {"m": train + validation + test, "validation_size": validation, "test_size": test}


def _early_stopping(operation: Any, draw: Draw, by_hand: bool) -> Case:
    """The validation loss falls, rises and may fall again, since directions converge at different speeds."""
    n = draw(1, 2) if by_hand else draw(2, 4)
    if by_hand:
        X, y = np.diag([1.0, 2][:n]), integers(draw, 1, 4, n)
        held, y_held = integers(draw, -1, 1, 1, n), integers(draw, -2, 3, 1)
    else:
        rng = generator(draw)
        X, y = np.diag(np.linspace(2, 0.6, n)) @ np.linalg.qr(rng.normal(size=(n, n)))[0], rng.normal(size=n)
        held, y_held = rng.normal(size=(1, n)), rng.normal(size=1) / 4
    data = {"theta": integers(draw, 0, 1, n), "X": X, "y": y, "X_validation": held, "y_validation": y_held}
    return {name: single(value) for name, value in data.items()} | {
        "learning_rate": (0.25, 0.875)[draw(0, 1)] * (1 if n > 1 else 2),
        "steps": draw(0, 4 if by_hand else 30),
        "patience": draw(1, 2 if by_hand else 4),
    }


def labels(most_classes: int) -> Inputs:
    """True and predicted labels. With two classes, both occur and the positive one is found at least once."""

    def build(operation: Any, draw: Draw, by_hand: bool) -> Case:
        classes = draw(2, most_classes if operation.strict else 2)
        if by_hand:
            pairs = integers(draw, 0, classes - 1, 2, draw(1, 4)).astype(int)
        else:
            rng = generator(draw)
            pairs = rng.choice(classes, (2, rows(draw)), p=rng.dirichlet(np.ones(classes)))
        if classes == 2:
            pairs = np.column_stack([pairs, [0, 0], [1, 1]])
        elif not by_hand:
            pairs = 3 * pairs + 1  # labels need not be 0, 1, 2, …
        return {"y_true": pairs[0], "y_pred": pairs[1]}

    return two_stages(build)


def _values(operation: Any, draw: Draw, by_hand: bool) -> Case:
    if by_hand:
        pairs = integers(draw, -3, 3, 2, draw(1, 4))
    else:
        pairs = single(generator(draw).normal(size=(2, rows(draw))) * 10.0 ** draw(-3, 3))
    return {"y_true": pairs[0], "y_pred": pairs[1]}


def _varied_values(operation: Any, draw: Draw, by_hand: bool) -> Case:
    """The true values are never all alike."""
    case = _values(operation, draw, by_hand)
    size = np.abs(case["y_true"]).max() or 1.0
    return {"y_true": np.append(case["y_true"], [0, size]), "y_pred": np.append(case["y_pred"], [0, size])}


powers = two_stages(_powers, wide=8)
polynomial_fits = two_stages(_polynomial_fit, small=6, wide=6)
polynomial_points = two_stages(_polynomial_point, wide=6)
cross_validations = two_stages(_cross_validation, small=6, wide=6)
choices = two_stages(_choice, small=8, wide=6)
folds = two_stages(_folds)
splits = two_stages(_split)
early_stoppings = two_stages(_early_stopping, small=20, wide=80)
values = two_stages(_values)
varied_values = two_stages(_varied_values)
