"""NIST's Statistical Reference Datasets for linear least squares, certified to 15 digits."""

from contextlib import suppress

import numpy as np

from fitspec.clauses.judging import solvers
from fitspec.clauses.judging.solvers import Solver
from fitspec.clauses.registry import Violation, must, should
from fitspec.data import nist
from fitspec.errors import Inapplicable, Raised
from fitspec.oracles import bounds
from fitspec.oracles.families import with_ones


def _check(solver: Solver, names: tuple[str, ...], eps: float) -> str:
    digits, needed = {}, {}
    for name in names:
        data = nist.load(name)
        X = with_ones(data.X) if data.intercept else data.X
        bound = bounds.coefficients(data.certified, X, data.y, eps)
        with suppress(Inapplicable):
            try:
                digits[name] = nist.correct_digits(solvers.coefficients(solver, X, data.y), data.certified)
            except Raised:
                digits[name] = 0.0
            needed[name] = -np.log10(np.max(bound / np.abs(data.certified)))
    if not digits:
        raise Inapplicable("it can take none of the sets")
    report = "correct digits: " + ", ".join(f"{name} {value:.1f}" for name, value in digits.items())
    if short := [name for name in digits if digits[name] < needed[name]]:
        got, expected = ({name: round(float(table[name]), 1) for name in short} for table in (digits, needed))
        raise Violation(report, got, expected, sets=short)
    return report


@must("nist.fit.easy-sets", "LinearRegression")
@must("nist.least-squares.easy-sets", "least_squares")
def fits_the_easy_sets(solver: Solver) -> str:
    """Norris, NoInt1 and NoInt2 are fitted to single precision.

    They are well conditioned, and their answers were computed by others in 500-digit arithmetic.
    """
    solvers.precision(solver)
    return _check(solver, ("Norris", "NoInt1", "NoInt2"), bounds.SINGLE)


@should("nist.fit.certified-digits", "LinearRegression")
@should("nist.least-squares.certified-digits", "least_squares")
def keeps_the_certified_digits(solver: Solver) -> str:
    r"""On all 11 sets, the worst coefficient has as many correct digits as rounding the data leaves it.

    $$d = -\log_{10} \max_j |\theta_j / c_j - 1|$$

    The sets were chosen to break weak solvers. The normal equations lose twice as many digits as QR does.
    """
    return _check(solver, tuple(nist.NAMES), solvers.precision(solver))
