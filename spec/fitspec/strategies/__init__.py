"""The inputs of the clauses.

They come in stages. Small integers shrink to a counterexample that can be worked by hand. Then a shape,
scales and a seed are drawn, and NumPy builds a problem of that kind. Every number fits a float32 exactly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fitspec.oracles.families import Array

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Case = dict[str, Any]  # the arguments of a clause, by name


@dataclass(frozen=True)
class Drawn:
    """Cases that Hypothesis draws and shrinks. `build` gets a function that draws an integer in a range."""

    build: Callable[["Draw"], Case]
    examples: int  # how many a quick check tries

    def strategy(self) -> "SearchStrategy[Case]":
        from hypothesis import strategies as st

        return st.composite(lambda draw: self.build(lambda low, high: draw(st.integers(low, high))))()

    def sample(self, rng: np.random.Generator) -> Case:
        return self.build(lambda low, high: int(rng.integers(low, high, endpoint=True)))


@dataclass(frozen=True)
class Listed:
    """Cases given outright. If one fails, the first of `smaller` that fails too is reported in its place."""

    cases: Sequence[Case]
    smaller: Sequence[Case] = ()


Draw = Callable[[int, int], int]
Inputs = Callable[[Any, int], Sequence[Drawn | Listed]]  # of the bound operation and the seed


def listed(*cases: Case) -> Inputs:
    return lambda operation, seed: [Listed(cases or [{}])]


def two_stages(build: Callable[[Any, Draw, bool], Case], small: int = 10, wide: int = 15) -> Inputs:
    """`build(operation, draw, by_hand)` makes a case of either stage."""
    return lambda operation, seed: [
        Drawn(lambda draw, by_hand=by_hand: build(operation, draw, by_hand), count)  # type: ignore[misc]
        for by_hand, count in ((True, small), (False, wide))
        if count
    ]


def integers(draw: Draw, low: int, high: int, *shape: int) -> Array:
    return np.array([draw(low, high) for _ in range(int(np.prod(shape)))], dtype=float).reshape(shape)


def generator(draw: Draw) -> np.random.Generator:
    return np.random.default_rng(draw(0, 2**20))


def single(values: Any) -> Array:
    """The nearest numbers that a float32 holds, so that converting the input costs a target nothing."""
    return np.asarray(values, dtype=np.float32).astype(float)
