"""NIST's Statistical Reference Datasets for linear least squares, certified to 15 digits."""

import re
from dataclasses import dataclass
from fractions import Fraction
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, NDArray

NAMES = (
    "Filip",
    "Longley",
    "NoInt1",
    "NoInt2",
    "Norris",
    "Pontius",
    "Wampler1",
    "Wampler2",
    "Wampler3",
    "Wampler4",
    "Wampler5",
)
_HEADER_LINES = 60


@dataclass(frozen=True, eq=False)
class Dataset:
    """A problem and its answer. `X` has no column of ones; `certified` starts with the intercept, if any."""

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    intercept: bool
    certified: NDArray[np.float64]


def load(name: str) -> Dataset:
    """One of `NAMES`. Powers of x are taken exactly and rounded once, so every platform gets the same X."""
    if name not in NAMES:
        raise ValueError(f"NIST has no set {name!r}; its sets are {', '.join(NAMES)}")
    text = (files(__package__) / "nist_files" / f"{name}.dat").read_text(encoding="ascii")
    certified = dict(re.findall(r"^ +(B\d+) +(\S+)", text, re.MULTILINE))
    intercept = "B0" in certified
    rows = [line.split() for line in text.splitlines()[_HEADER_LINES:] if line.strip()]
    table = np.array([[Fraction(number) for number in row] for row in rows])
    y, X = table[:, 0], table[:, 1:]
    if X.shape[1] == 1:
        X = X ** np.arange(1, len(certified) - intercept + 1, dtype=object)
    return Dataset(X.astype(float), y.astype(float), intercept, np.array(list(certified.values()), float))


def correct_digits(got: ArrayLike, certified: ArrayLike) -> float:
    """−log₁₀ of the worst coefficient's relative error, from 0 to 15. NaN has no correct digit."""
    got, certified = np.asarray(got, float), np.asarray(certified, float)
    if got.shape != certified.shape:
        raise ValueError(f"got coefficients of shape {got.shape}, but the certified have {certified.shape}")
    error = np.max(np.abs(got - certified) / np.abs(certified))
    return float(-np.log10(max(error, 1e-15))) if error < 1 else 0.0
