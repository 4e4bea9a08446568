"""Linear estimators. Each class is an implementation of its own."""

import numpy as np


def ones(X):
    return np.column_stack([np.ones(len(X)), X])


class Linear:
    def predict(self, X):
        return X @ self.w + self.b


class ClosedFormRegression:
    def fit(self, X, y):
        self.intercept_, *self.coef_ = np.linalg.lstsq(ones(X), y)[0]
        return self

    def predict(self, X):
        return X @ self.coef_ + self.intercept_


class SingleQRRegression:
    def fit(self, X, y):
        Q, R = np.linalg.qr(np.column_stack([X, np.ones(len(X))]).astype(np.float32))
        self.beta = np.linalg.solve(R, Q.T @ y.astype(np.float32))

    def predict(self, X):
        return X.astype(np.float32) @ self.beta[:-1] + self.beta[-1]


class ThroughOriginRegression:
    def fit(self, X, y):
        self.weights = np.linalg.pinv(X) @ y

    def predict(self, X):
        return X @ self.weights


class RidgeRegression:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        A = ones(X)
        self.theta = np.linalg.solve(A.T @ A + self.alpha * np.eye(A.shape[1]), A.T @ y)

    def predict(self, X):
        return ones(X) @ self.theta


class DescentRegression(Linear):
    def __init__(self, lr=0.01, n_iters=1000):
        self.lr, self.n_iters = lr, n_iters

    def fit(self, X, y):
        m, n = X.shape
        self.w, self.b, self.losses = np.zeros(n), 0.0, []
        for _ in range(self.n_iters):
            errors = self.predict(X) - y
            self.losses.append(np.sum(errors**2) / (2 * m))
            self.w -= self.lr * X.T @ errors / m
            self.b -= self.lr * errors.sum() / m


class SummedRegression(Linear):
    """It diverges at its own default rate, starts at random and stops by a rule of its own."""

    def fit(self, X, y, eta=0.1, epochs=100):
        self.w, self.b = np.random.randn(X.shape[1]), np.random.randn()
        for epoch in range(epochs):
            errors = y - self.predict(X)
            if np.linalg.norm(X.T @ errors) < 1.0:
                break
            self.w, self.b = self.w + eta * X.T @ errors, self.b + eta * errors.sum()
            if epoch % (epochs // 10) == 0:
                print(epoch, errors @ errors)


class StandardisingRegression:
    def __init__(self, learning_rate=0.1, iterations=300):
        self.learning_rate, self.iterations = learning_rate, iterations

    def fit(self, X, y):
        self.mean, self.std = X.mean(axis=0), X.std(axis=0) + 1e-8
        A = ones((X - self.mean) / self.std)
        self.theta = np.zeros(A.shape[1])
        for _ in range(self.iterations):
            self.theta -= self.learning_rate * 2 * A.T @ (A @ self.theta - y) / len(y)

    def predict(self, X):
        return ones((X - self.mean) / self.std) @ self.theta


class FixedDescentRegression(Linear):
    """Nothing to set, and far from converged."""

    def fit(self, X, y):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(60):
            errors = self.predict(X) - y
            self.w, self.b = self.w - 0.01 * X.T @ errors / len(y), self.b - 0.01 * errors.mean()


class DataFirstRegression:
    def __init__(self, y, X):
        self.y, self.X = y.reshape(-1, 1), ones(X)
        self.theta = np.ones((self.X.shape[1], 1))
        self.alpha, self.epochs = 0.05, 500

    def cost(self):
        return np.mean((self.X @ self.theta - self.y) ** 2) / 2

    def train(self):
        for _ in range(self.epochs):
            self.theta -= self.alpha / len(self.y) * self.X.T @ (self.X @ self.theta - self.y)


class AdamRegression:
    def __init__(self, lr=0.01, epochs=1000):
        self.lr, self.epochs = lr, epochs

    def fit(self, X, y):
        A = ones(X)
        self.theta, first, second = np.zeros((3, A.shape[1]))
        for t in range(1, self.epochs + 1):
            g = A.T @ (A @ self.theta - y) / len(y)
            first, second = 0.9 * first + 0.1 * g, 0.999 * second + 0.001 * g**2
            self.theta -= self.lr * first / (1 - 0.9**t) / (np.sqrt(second / (1 - 0.999**t)) + 1e-8)

    def predict(self, X):
        return ones(X) @ self.theta


class MomentumRegression:
    def fit(self, X, y, lr=0.05, steps=400):
        A = ones(X)
        self.theta, velocity = np.zeros((2, A.shape[1]))
        for _ in range(steps):
            velocity = 0.9 * velocity + 0.1 * A.T @ (A @ self.theta - y) / len(y)
            self.theta -= lr * velocity


class MiniBatchRegression(Linear):
    def __init__(self, lr=0.01, epochs=50, batch_size=16, seed=None):
        self.lr, self.epochs, self.batch_size, self.seed = lr, epochs, batch_size, seed

    def fit(self, X, y):
        rng, self.w, self.b = np.random.default_rng(self.seed), np.zeros(X.shape[1]), 0.0
        for _ in range(self.epochs):
            order = rng.permutation(len(y))
            for start in range(0, len(y), self.batch_size):
                rows = order[start : start + self.batch_size]
                errors = self.predict(X[rows]) - y[rows]
                self.w -= self.lr * X[rows].T @ errors / len(rows)
                self.b -= self.lr * errors.mean()


class RandomRowRegression(Linear):
    """One random row a step, at a decaying rate."""

    def fit(self, X, y, eta=0.01, n_iter=2000):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for t in range(n_iter):
            i = np.random.randint(len(y))
            step = eta / (1 + t / 1000) * (self.predict(X[i]) - y[i])
            self.w, self.b = self.w - step * X[i], self.b - step


class LassoRegression(Linear):
    def __init__(self, learning_rate=0.01, iterations=1000, l1_penalty=1.0):
        self.learning_rate, self.iterations, self.l1_penalty = learning_rate, iterations, l1_penalty

    def fit(self, X, y):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(self.iterations):
            errors = self.predict(X) - y
            self.w -= self.learning_rate * (2 * X.T @ errors + self.l1_penalty * np.sign(self.w)) / len(y)
            self.b -= self.learning_rate * 2 * errors.mean()


class PolynomialRegression:
    def __init__(self, degree=3):
        self.degree = degree

    def fit(self, x, y):
        self.coefficients = np.polyfit(x, y, self.degree)

    def predict(self, x):
        return np.polyval(self.coefficients, x)


class HoldingRegression(Linear):
    """It keeps rows back unless told not to, and its list of errors is not its loss."""

    def fit(self, X, y, lr=0.05, epochs=200, validation_split=0.2):
        kept = len(y) - int(validation_split * len(y))
        self.w, self.b, self.errors = np.zeros(X.shape[1]), 0.0, []
        for _ in range(epochs):
            residuals = self.predict(X[:kept]) - y[:kept]
            self.errors.append(np.abs(residuals).sum())
            self.w, self.b = self.w - lr * residuals @ X[:kept] / kept, self.b - lr * residuals.mean()


class TwoSolverRegression(Linear):
    """It has a second mode, and scores itself."""

    def __init__(self, solver="normal", lr=0.01, n_iters=1000):
        self.solver, self.lr, self.n_iters = solver, lr, n_iters

    def fit(self, X, y):
        A = ones(X)
        theta = np.zeros(A.shape[1])
        if self.solver == "normal":
            theta = np.linalg.pinv(A) @ y
        elif self.solver == "gd":
            for _ in range(self.n_iters):
                slope = np.zeros(len(theta))
                slope += A.T @ (A @ theta - y)
                theta -= self.lr * slope / len(A)
        self.b, self.w = theta[0], theta[1:]

    def score(self, X, y):
        r2 = 1 - np.mean((y - self.predict(X)) ** 2) / np.var(y)
        return r2


class GreekLineRegression:
    """`alpha` is the slope, and the list of losses is filled only on request."""

    def __init__(self, alpha=0.0, beta=0.0, lr=0.01, epochs=100):
        self.alpha, self.beta, self.lr, self.epochs = alpha, beta, lr, epochs

    def fit(self, x, y, save_losses=False):
        self.losses = np.empty(self.epochs)
        for epoch in range(self.epochs):
            errors = self.predict(x) - y
            self.alpha -= self.lr * np.mean(errors * x)
            self.beta -= self.lr * np.mean(errors)
            if save_losses:
                self.losses[epoch] = np.mean(errors**2)

    def predict(self, x):
        return self.alpha * x + self.beta


class PreparedRegression:
    """Another method must be called before `fit`."""

    def __init__(self, X, y):
        self.X, self.y, self.theta = X, y, np.zeros(X.shape[1] + 1)

    def add_bias(self):
        self.X = ones(self.X)

    def fit(self, lr=0.01, epochs=100):
        for _ in range(epochs):
            self.theta -= lr * self.X.T @ (self.X @ self.theta - self.y) / len(self.y)
