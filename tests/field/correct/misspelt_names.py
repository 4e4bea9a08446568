"""Slips of the keyboard, words run together, and a step that is handed its predictions."""

import numpy as np


def sigmod(z):
    return 1 / (1 + np.exp(-z))


def crossentropyloss(thetta, X, y, lamdba):
    p = sigmod(X @ thetta)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + lamdba * np.sum(thetta[1:] ** 2) / (2 * len(y))


def trian(X, y, lr, epoches, lamdba):
    thetta = np.zeros(X.shape[1])
    for _ in range(epoches):
        pull = lamdba * np.append(0, thetta[1:])
        thetta = thetta - lr * (X.T @ (sigmod(X @ thetta) - y) + pull) / len(y)
        print(crossentropyloss(thetta, X, y, lamdba))
    return thetta
