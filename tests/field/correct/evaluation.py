"""Shuffled folds, metrics and powers under other names."""

import numpy as np


def k_fold_indices(n_samples, n_splits=5):
    order = np.random.permutation(n_samples)
    for test in np.array_split(order, n_splits):
        yield np.setdiff1d(order, test), test


def accuracy_percent(actual, predicted):
    return 100 * sum(a == p for a, p in zip(actual, predicted, strict=True)) / len(actual)


def precision_and_recall(y_pred, y_true):
    hits = np.sum((y_pred == 1) & (y_true == 1))
    precision = hits / (np.sum(y_pred == 1) + 1e-9)
    recall = hits / (np.sum(y_true == 1) + 1e-9)
    return precision, recall


def build_poly(x, degree):
    return np.column_stack([x**power for power in range(degree + 1)])


class KFold:
    def __init__(self, n_splits=3):
        self.n_splits = n_splits

    def split(self, X):
        rows = np.arange(len(X))
        return [(rows[rows % self.n_splits != k], rows[k :: self.n_splits]) for k in range(self.n_splits)]
