"""Correct digits of the worst coefficient on NIST's 11 sets. Needs statsmodels and mpmath."""

import warnings

import mpmath
import numpy as np
from sklearn.linear_model import LinearRegression
from statsmodels.regression.linear_model import OLS

from fitspec.data import nist
from fitspec_reference import least_squares


def design(data):
    return np.column_stack([np.ones(len(data.y)), data.X]) if data.intercept else data.X


def with_scikit_learn(data):
    model = LinearRegression(fit_intercept=data.intercept).fit(data.X, data.y)
    return np.append(model.intercept_, model.coef_) if data.intercept else model.coef_


def exactly(data):
    with mpmath.workdps(100):
        X, y = mpmath.matrix(design(data).tolist()), mpmath.matrix(data.y.tolist())
        return [float(value) for value in mpmath.lu_solve(X.T * X, X.T * y)]


SOLVERS = {
    "least_squares": lambda data: least_squares(design(data), data.y),
    "exact, from float64 inputs": exactly,
    "statsmodels, QR": lambda data: OLS(data.y, design(data)).fit(method="qr").params,
    "statsmodels, default": lambda data: OLS(data.y, design(data)).fit().params,
    "numpy.linalg.lstsq": lambda data: np.linalg.lstsq(design(data), data.y)[0],
    "scikit-learn": with_scikit_learn,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sets = [nist.load(name) for name in nist.NAMES]
    print(f"{'':<27}", *(f"{name:>8}" for name in [*nist.NAMES, "mean"]))
    for name, solve in SOLVERS.items():
        digits = [nist.correct_digits(solve(data), data.certified) for data in sets]
        print(f"{name:<27}", *(f"{value:8.1f}" for value in [*digits, np.mean(digits)]))
