"""One-hot labels, and a penalty of λΣW²."""

import numpy as np


def softmax(scores):
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def loss(W, X, Y, reg):
    return -np.sum(Y * np.log(softmax(X @ W))) / len(X) + reg * np.sum(W * W)


def gradient(W, X, Y, reg):
    return X.T @ (softmax(X @ W) - Y) / len(X) + 2 * reg * W
