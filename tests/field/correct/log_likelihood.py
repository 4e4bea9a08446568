"""A summed log-likelihood, climbed on np.matrix."""

import numpy as np


def log_likelihood(features, target, weights):
    scores = features @ weights
    return np.sum(target * scores - np.log(1 + np.exp(scores)))


def gradient(features, target, weights):
    return features.T @ (target - 1 / (1 + np.exp(-features @ weights)))


def gradAscent(dataMatIn, classLabels):
    data, labels = np.asmatrix(dataMatIn), np.asmatrix(classLabels).T
    weights = np.ones((data.shape[1], 1))
    for _ in range(500):
        weights = weights + 0.001 * data.T * (labels - 1 / (1 + np.exp(-data * weights)))
    return weights
