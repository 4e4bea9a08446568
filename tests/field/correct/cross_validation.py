"""A loop that keeps its folds to itself, and the usual measures of error."""

import numpy as np


def solve_ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def cross_validate(X, y, lambdas, k):
    scores = np.zeros(len(lambdas))
    for held in np.array_split(np.arange(len(y)), k):
        kept = np.setdiff1d(np.arange(len(y)), held)
        scores += [rmse(y[held], X[held] @ solve_ridge(X[kept], y[kept], lam)) for lam in lambdas]
    return scores / k


def rmse(actual, predicted):
    return np.sqrt(np.mean((actual - predicted) ** 2))


def mae(actual, predicted):
    return np.mean(np.abs(actual - predicted))


def r_squared(actual, predicted):
    return 1 - np.sum((actual - predicted) ** 2) / np.sum((actual - actual.mean()) ** 2)
