"""A loss or a gradient is a function of its arguments, and leaves them as it found them."""

import numpy as np

from fitspec.clauses.registry import assert_within, must
from fitspec.errors import Inapplicable
from fitspec.oracles import bounds
from fitspec.oracles.families import FAMILIES, Array
from fitspec.strategies.points import penalised_points
from fitspec.targets.bound import Function


def repeats_its_answer(function: Function, theta: Array, X: Array, y: Array, l2: float) -> None:
    """A second call on the same arrays gives the same answer.

    After `temp = theta`, setting `temp[0] = 0` for the penalty wipes out the caller's intercept. Each call
    alone still looks right.
    """
    if "stepped" in function.traits:
        raise Inapplicable("it is meant to change θ")
    theta = np.where(theta == 0, 1, theta)  # at 0, an L1 penalty may pick its slope at random
    first, again = function(theta, X, y, l2=l2), function.again()
    second = again(theta, X, y, l2=l2)
    function.last = again.last
    if np.isfinite(first).all():
        tolerance = bounds.operations(X) * bounds.SINGLE * np.abs(first).max()
        assert_within(second, first, tolerance, "the second answer; expected is the first", theta=theta)


for family in FAMILIES.values():
    for kind in ("loss", "gradient"):
        inputs = penalised_points(family, small=3, wide=1)
        must(f"{family.name}.{kind}.repeats", f"{family.name}_{kind}", inputs, follows=())(repeats_its_answer)
