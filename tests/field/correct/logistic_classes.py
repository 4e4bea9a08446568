"""Logistic estimators. Each class is an implementation of its own."""

import numpy as np
from scipy.optimize import minimize


def ones(X):
    return np.column_stack([np.ones(len(X)), X])


def squash(z):
    return 1 / (1 + np.exp(-np.clip(z, -250, 250)))


class DescentLogistic:
    def __init__(self, lr=0.1, n_iters=1000, reg=0.0):
        self.lr, self.n_iters, self.reg = lr, n_iters, reg

    def fit(self, X, y):
        self.weights, self.bias, self.cost_history = np.zeros(X.shape[1]), 0.0, []
        for _ in range(self.n_iters):
            p = squash(X @ self.weights + self.bias)
            self.cost_history.append(-np.mean(np.log(np.clip(np.where(y == 1, p, 1 - p), 1e-15, 1))))
            self.weights -= self.lr * (X.T @ (p - y) / len(y) + self.reg * self.weights)
            self.bias -= self.lr * np.mean(p - y)

    def predict(self, X):
        return [int(p > 0.5) for p in squash(X @ self.weights + self.bias)]


class RowByRowLogistic:
    """The data go to the constructor, the knobs are attributes, and it predicts one row at a time."""

    def __init__(self, x_train, y_train, x_test, y_test):
        self.rows, self.labels = np.asmatrix(x_train), y_train
        self.theta = np.asmatrix(np.zeros(len(x_train[0])))
        self.lr, self.n_iters = 0.001, 10

    def train(self):
        for _ in range(self.n_iters):
            for row, label in zip(self.rows, self.labels, strict=True):
                self.theta += self.lr * (label - squash(row * self.theta.T)) * row

    def _predict(self, row):
        return 1 if squash(np.dot(row, self.theta.T)) >= 0.5 else 0


class NewtonLogistic:
    def fit(self, X, y):
        A = ones(X)
        self.beta = np.zeros(A.shape[1])
        for _ in range(25):
            p = squash(A @ self.beta)
            self.beta += np.linalg.solve(A.T * (p * (1 - p)) @ A, A.T @ (y - p))

    def predict(self, X):
        return squash(ones(X) @ self.beta)


class MinimisedLogistic:
    """Labels of ±1 inside, and an inverse strength."""

    def __init__(self, C=2.0):
        self.C = C

    def fit(self, X, y):
        def objective(v):
            return np.logaddexp(0, -(2 * y - 1) * (X @ v[1:] + v[0])).sum() + v[1:] @ v[1:] / (2 * self.C)

        self.intercept_, *self.coef_ = minimize(objective, np.zeros(X.shape[1] + 1)).x
        return self

    def predict_proba(self, X):
        p = squash(X @ self.coef_ + self.intercept_)
        return np.column_stack([1 - p, p])


class ScalingLogistic:
    """It scales its columns, keeps its weights in those units, and gives only labels."""

    def fit(self, X, y, learning_rate=0.5, epochs=500):
        self.low, self.span = X.min(axis=0), np.ptp(X, axis=0)
        A = ones((X - self.low) / self.span)
        self.w = np.zeros(A.shape[1])
        for _ in range(epochs):
            self.w -= learning_rate * A.T @ (squash(A @ self.w) - y) / len(y)

    def predict(self, X):
        return ones((X - self.low) / self.span) @ self.w > 0


class SignedLogistic:
    def __init__(self, step_size=0.1, max_steps=500, regularization=None, lam=0.1):
        self.step_size, self.max_steps, self.regularization, self.lam = (
            step_size,
            max_steps,
            regularization,
            lam,
        )

    def fit(self, X, y):
        A, shrink = ones(X), self.lam if self.regularization == "l2" else 0
        self.w = np.zeros(A.shape[1])
        for _ in range(self.max_steps):
            self.w += self.step_size * (A.T @ (y * squash(-y * (A @ self.w))) / len(y) - shrink * self.w)

    def predict(self, X):
        return np.sign(ones(X) @ self.w)


class SoftmaxRegression:
    def __init__(self, lr=0.1, epochs=500, l2=0.0):
        self.lr, self.epochs, self.l2 = lr, epochs, l2

    def fit(self, X, y):
        Y = np.eye(y.max() + 1)[y]
        self.W, self.b = np.random.randn(X.shape[1], Y.shape[1]) / 100, np.zeros(Y.shape[1])
        for _ in range(self.epochs):
            errors = (self._softmax(X @ self.W + self.b) - Y) / len(y)
            self.W -= self.lr * (X.T @ errors + self.l2 * self.W)
            self.b -= self.lr * errors.sum(axis=0)

    def _softmax(self, Z):
        powers = np.exp(Z - Z.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    def predict_proba(self, X):
        return self._softmax(X @ self.W + self.b)

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


class OneVsRestLogistic:
    def fit(self, X, y):
        self.models = [NewtonLogistic() for _ in np.unique(y)]
        for label, model in enumerate(self.models):
            model.fit(X, y == label)

    def predict_proba(self, X):
        p = np.column_stack([model.predict(X) for model in self.models])
        return p / p.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


class UnseededLogistic:
    """Its start comes from a generator that nobody can seed, so no two fits are the same."""

    def fit(self, X, y, lr=0.1, epochs=100):
        self.classes_ = np.unique(y)
        self.w = np.random.default_rng().normal(size=X.shape[1] + 1)
        for _ in range(epochs):
            self.w -= lr * ones(X).T @ (self.predict_proba(X) - (y == self.classes_[1])) / len(y)

    def predict_proba(self, X):
        return squash(ones(X) @ self.w)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) >= 0.5).astype(int)]


class SubgradientLogistic:
    """Its L1 steps circle zero, and it refuses a large strength."""

    def __init__(self, lr=0.1, n_iters=100, l1_coef=0.0):
        assert 0 <= l1_coef <= 1
        self.lr, self.n_iters, self.l1_coef = lr, n_iters, l1_coef

    def fit(self, X, y):
        A = ones(X)
        self.weights = np.ones(A.shape[1])
        for _ in range(self.n_iters):
            slope = A.T @ (squash(A @ self.weights) - y) / len(y) + self.l1_coef * np.sign(self.weights)
            self.weights -= self.lr * slope


class ClassByClassLogistic:
    """It keeps each class's weights in a dictionary."""

    def __init__(self, lr=0.1, epochs=100):
        self.lr, self.epochs, self.weights = lr, epochs, {}

    def fit(self, X, y):
        A = ones(X)
        for label in np.unique(y):
            w = np.zeros(A.shape[1])
            for _ in range(self.epochs):
                w -= self.lr * A.T @ (squash(A @ w) - (y == label)) / len(y)
            self.weights[label] = w

    def predict(self, X):
        return np.argmax([ones(X) @ w for w in self.weights.values()], axis=0)


class IndependentOutputsLogistic:
    """One sigmoid for each column of a one-hot y, from a random start."""

    def __init__(self, n_features, n_classes):
        self.W, self.b = np.random.rand(n_features, n_classes), np.random.rand(n_classes)

    def fit(self, X, Y, lr=0.1, epochs=100):
        for _ in range(epochs):
            errors = self.predict(X) - Y
            self.W -= lr * X.T @ errors / len(X)
            self.b -= lr * errors.mean(axis=0)

    def predict(self, X):
        return squash(X @ self.W + self.b)


class ScaledRowLogistic:
    """Each row's gradient is multiplied by m, to stand for that of the summed loss."""

    def fit(self, X, y, lr=0.001, epochs=10):
        A = ones(X)
        self.w = np.zeros(A.shape[1])
        for _ in range(epochs):
            for row in np.random.permutation(len(y)):
                self.w -= lr * len(y) * (squash(A[row] @ self.w) - y[row]) * A[row]
