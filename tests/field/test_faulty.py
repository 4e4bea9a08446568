"""Each mistake seen in real code is caught in code that uses none of the specification's names."""

import pytest

COURSE, COLUMNS, PENALISED = "course_functions.py", "column_vectors.py", "penalised_functions.py"
DESCENT, CLOSED = "linear_classes.py:DescentRegression", "linear_classes.py:ClosedFormRegression"
LOGISTIC, SOFTMAX = "logistic_classes.py:DescentLogistic", "logistic_classes.py:SoftmaxRegression"
BODY, APART, LOOP = "settings_in_the_body.py", "slope_and_intercept_apart.py", "cross_validation.py"
MODES = "linear_classes.py:TwoSolverRegression"
LSTSQ = "np.linalg.lstsq(ones(X), y)[0]"
BIAS_STEP = "self.b -= self.lr * errors.sum() / m"
TWICE = (BIAS_STEP, "self.b -= 2 * self.lr * errors.sum() / m")
SHORT_MEAN = ("np.sum(errors**2) / (2 * m)", "np.sum(errors**2) / (2 * (m - 1))")

FAULTS = {
    "loss times m/2": (COURSE, "total / (2 * m)", "1 / 2 * m * total", "linear.loss.matches-formula"),
    "divides by m - 1": (COURSE, "(2 * m)", "(2 * (m - 1))", "linear.loss.matches-formula"),
    "divides by the feature count": (
        "samples_in_columns.py",
        "A)) / m",
        "A)) / X.shape[0]",
        "logistic.loss.matches-formula",
    ),
    "divides by m twice": (
        COURSE,
        "alpha * dj_d",
        "alpha / len(y) * dj_d",
        "linear.fit.steps-along-gradient",
    ),
    "intercept updated twice": (DESCENT, *TWICE, "linear.fit.steps-along-gradient"),
    "monitored loss omits the sigmoid": (
        LOGISTIC,
        "np.where(y == 1, p, 1 - p)",
        "(2 * y - 1) * (X @ self.weights) + 1 - y",
        "logistic.fit.reports-its-loss",
    ),
    "monitored loss divides by m - 1": (DESCENT, *SHORT_MEAN, "linear.fit.reports-its-loss"),
    "penalty gradient has the wrong sign": (
        PENALISED,
        "grad[1:] +=",
        "grad[1:] -=",
        "logistic.gradient.adds-penalty",
    ),
    "penalty pushes the fit outwards": (
        LOGISTIC,
        "+ self.reg *",
        "- self.reg *",
        "logistic.fit.penalty-shrinks-weights",
    ),
    "penalty is ignored": (LOGISTIC, "+ self.reg *", "+ 0 *", "logistic.fit.penalty-shrinks-weights"),
    "penalty behind a switch": (
        "logistic_classes.py:SignedLogistic",
        "- shrink * self.w",
        "- shrink * self.w.sum()",
        "logistic.fit.penalty-shrinks-weights",
    ),
    "penalty gradient lacks its 2": (
        "softmax_functions.py",
        "2 * reg * W",
        "reg * W",
        "softmax.gradient.matches-own-loss",
    ),
    "loss and gradient disagree": (COLUMNS, "2 * X.T", "X.T", "linear.gradient.matches-own-loss"),
    "query standardised by itself": (
        "linear_classes.py:StandardisingRegression",
        "ones((X - self.mean) / self.std) @",
        "ones((X - X.mean(axis=0)) / X.std(axis=0)) @",
        "linear.fit.predicts-rows-independently",
    ),
    "normalised sigmoids": (
        SOFTMAX,
        "return self._softmax(X @ self.W + self.b)",
        "return (p := squash(X @ self.W + self.b)) / p.sum(axis=1, keepdims=True)",
        "softmax.fit.probabilities-follow-scores",
    ),
    "folds lose the remainder": (
        "evaluation.py",
        "np.array_split(order, ",
        "np.split(order[: n_samples // n_splits * n_splits], ",
        "validation.kfold.tests-each-row-once",
    ),
    "precision and recall swapped": (
        "evaluation.py",
        "(y_pred, y_true)",
        "(y_true, y_pred)",
        "np.sum(y_pred == 1) +",
        "np.sum(1 == y_true) +",
        "np.sum(y_true == 1) +",
        "np.sum(1 == y_pred) +",
        "metrics.precision.matches-formula",
    ),
    "coefficients rounded": (CLOSED, LSTSQ, f"{LSTSQ}.round(2)", "linear.fit.keeps-its-digits"),
    "gradient omits the sigmoid": (
        "two_features.py",
        "errors = hypothesis(w, X)",
        "errors = w[0] + X @ w[1:3]",
        "logistic.gradient.matches-autodiff",
    ),
    "fit omits the sigmoid": (
        LOGISTIC,
        "p = squash(X @ self.weights + self.bias)",
        "p = X @ self.weights + self.bias",
        "logistic.fit.reaches-optimum",
    ),
    "climbs the loss": (COURSE, "- alpha *", "+ alpha *", "linear.fit.steps-along-gradient"),
    "one parameter at a time": (
        DESCENT,
        BIAS_STEP,
        "self.b -= self.lr * (self.predict(X) - y).mean()",
        "linear.fit.updates-together",
    ),
    "intercept never updated": (DESCENT, BIAS_STEP, "pass", "linear.fit.learns-its-intercept"),
    "predict forgets the intercept": (
        LOGISTIC,
        "in squash(X @ self.weights + self.bias)",
        "in squash(X @ self.weights)",
        "logistic.fit.labels-follow-scores",
    ),
    "threshold on the score": (
        LOGISTIC,
        "in squash(X @ self.weights + self.bias)",
        "in X @ self.weights + self.bias",
        "logistic.fit.labels-follow-scores",
    ),
    "returns inside the loop": (
        DESCENT,
        BIAS_STEP,
        f"{BIAS_STEP}\n            return",
        "linear.fit.takes-every-step",
    ),
    "batches drop the remainder": (
        "linear_classes.py:MiniBatchRegression",
        "rng.permutation(len(y))",
        "np.arange(len(y))",
        "range(0, len(y), self",
        "range(0, len(y) - self.batch_size + 1, self",
        "linear.fit.uses-every-row",
    ),
    "covariance over m - 1": (
        "one_feature.py",
        "/ spread",
        "/ spread * len(xs) / (len(xs) - 1)",
        "linear.fit.reaches-optimum",
    ),
    "a slope for each feature alone": (
        CLOSED,
        LSTSQ,
        "[y.mean() - X.mean(0) @ (w := np.cov(X.T, y)[-1, :-1] / X.var(0, ddof=1)), *w]",
        "linear.fit.reaches-optimum",
    ),
    "stochastic steps use labels": (
        "logistic_classes.py:RowByRowLogistic",
        "(label - squash(row * self.theta.T))",
        "(label - np.round(squash(row * self.theta.T)))",
        "logistic.fit.reaches-optimum",
    ),
    "a list of errors omits the sigmoid": (
        LOGISTIC,
        "cost_history",
        "errors",
        "np.where(y == 1, p, 1 - p)",
        "(2 * y - 1) * (X @ self.weights) + 1 - y",
        "logistic.fit.reports-its-loss",
    ),
    "penalty grows with the column": (
        "linear_classes.py:RidgeRegression",
        "np.eye(A.shape[1])",
        "np.diag([0, *X.std(axis=0)])",
        "linear.fit.penalty-shrinks-weights",
    ),
    "the script's count is misused": (
        "script_variables.py",
        "(2 * m)",
        "2 * m",
        "linear.loss.matches-formula",
    ),
    "a fixed rate hides a second division": (
        BODY,
        "(p - y) / len(y)",
        "(p - y) / len(y) ** 2",
        "logistic.fit.steps-along-gradient",
    ),
    "a printed loss is in base 10": (BODY, "np.log(", "np.log10(", "logistic.fit.reports-its-loss"),
    "an open-ended loop divides by n": (
        BODY,
        "theta - y) / len(y)",
        "theta - y) / len(theta)",
        "linear.fit.steps-along-gradient",
    ),
    "options in a dictionary, no intercept in the errors": (
        "options_in_a_dictionary.py",
        "+ theta[0] - y",
        "- y",
        "linear.fit.reaches-optimum",
    ),
    "the intercept's function adds": (
        APART,
        "np.mean(ys) - slope",
        "np.mean(ys) + slope",
        "linear.fit.reaches-optimum",
    ),
    "the intercept's gradient has x too": (
        APART,
        "[w * x + b - y for",
        "[(w * x + b - y) * x for",
        "linear.gradient.matches-autodiff",
    ),
    "an error function lacks brackets": (APART, "m * x - b", "m * x + b", "linear.loss.matches-formula"),
    "a loop trains on a row that it tests": (
        LOOP,
        "len(y)), held)",
        "len(y)), held[1:])",
        "validation.kfold.tests-each-row-once",
    ),
    "root of the sum": (LOOP, "np.sqrt(np.mean(", "np.sqrt(np.sum(", "metrics.rmse.matches-formula"),
    "errors keep their signs": (
        LOOP,
        "np.abs(actual - predicted)",
        "actual - predicted",
        "metrics.mae.matches-formula",
    ),
    "R² around the predictions' mean": (
        LOOP,
        "actual.mean()",
        "predicted.mean()",
        "metrics.r2.matches-formula",
    ),
    "the fit penalises the intercept and its loss does not": (
        "misspelt_names.py",
        "np.append(0, thetta[1:])",
        "thetta",
        "logistic.fit.penalty-shrinks-weights",
    ),
    "a step from predictions divides by n": (
        "step_from_predictions.py",
        "len(X)",
        "len(weights)",
        "softmax.gradient.matches-autodiff",
    ),
    "a second mode divides twice": (
        MODES,
        "slope / len(A)",
        "slope / len(A) ** 2",
        "linear.fit.steps-along-gradient",
    ),
    "the gradient is never cleared": (
        MODES,
        "slope = np.zeros(len(theta))",
        "slope = slope if _ else np.zeros(len(theta))",
        "linear.fit.steps-along-gradient",
    ),
    "its own score has the wrong spread": (MODES, "np.var(y)", "np.std(y)", "linear.fit.scores-itself"),
    "an L1 loss and its gradient differ by 2": (
        PENALISED,
        "np.sum(theta[1:] ** 2)",
        "np.sum(np.abs(theta[1:]))",
        "m * theta[1:]",
        "m * np.sign(theta[1:])",
        "logistic.gradient.matches-own-loss",
    ),
    "a function scales new rows by themselves": (
        COLUMNS,
        "    return X @ theta\n",
        "    return theta[0] + (X - X.mean(axis=0)) / X.std(axis=0) @ theta[1:]\n",
        "linear.predict.matches-formula",
    ),
    "predict calls a method wrongly": (
        LOGISTIC,
        "in squash(X @ self.weights + self.bias)",
        "in squash()",
        "logistic.fit.predicts-rows-independently",
    ),
    "a name that is never set": (
        DESCENT,
        "self.w -= self.lr",
        "self.w -= self.rate",
        "linear.fit.uses-every-row",
    ),
    "the second of its own scores is wrong": (
        MODES,
        "return r2",
        "mae = np.mean(y - self.predict(X))\n        return r2, mae",
        "linear.fit.scores-itself",
    ),
    "a record of each step divides by m - 1": (
        DESCENT,
        "append(np.sum(errors**2) / (2 * m))",
        "append({'step': _, 'loss': np.sum(errors**2) / (m - 1)})",
        "linear.fit.reports-its-loss",
    ),
    "the script's sizes hide nothing": (
        COLUMNS,
        "import numpy as np",
        "import numpy as np\nr, c = np.load('x').shape",
        "2 * X.T",
        "3 * X.reshape(r, c).T",
        "linear.gradient.matches-autodiff",
    ),
    "a loss printed now and then has another penalty": (
        LOGISTIC,
        "self.cost_history.append(-np.mean(",
        "if _ % 100 == 0:\n                loss = self.reg * np.sum(self.weights**2) + (-np.mean(",
        "1e-15, 1))))",
        "1e-15, 1))))\n                print(loss)",
        "self.cost_history =",
        "self.spare =",
        "logistic.fit.reports-its-loss",
    ),
    "the penalty wipes out the caller's intercept": (
        PENALISED,
        "grad[1:] +=",
        "theta[0] = 0\n    grad[1:] +=",
        "logistic.gradient.repeats",
    ),
    "the rate is ignored": (DESCENT, "self.lr * ", "0.001 * ", "linear.fit.steps-along-gradient"),
    "a plus for a times in the intercept's step": (
        DESCENT,
        "errors.sum() / m",
        "(errors.sum() + 1 / m)",
        "linear.fit.steps-along-gradient",
    ),
    "an intercept by another name is never updated": (
        DESCENT,
        BIAS_STEP,
        "pass",
        "self.b",
        "self.shift",
        "linear.fit.learns-its-intercept",
    ),
    "a metric with one odd name divides twice": (
        LOOP,
        "actual",
        "seen_outside",
        "np.sqrt(np.mean(",
        "np.sqrt(1 / len(predicted) * np.mean(",
        "metrics.rmse.matches-formula",
    ),
    "a plus for a times in the weights' step": (
        DESCENT,
        "X.T @ errors / m",
        "(1 / m + X.T @ errors)",
        "linear.fit.steps-along-gradient",
    ),
    "right only while the intercept is positive": (
        CLOSED,
        LSTSQ,
        f"np.append(abs({LSTSQ}[0]), {LSTSQ}[1:])",
        "linear.fit.reaches-optimum",
    ),
    "an arbitrary loss": (COLUMNS, "** 2) / len(y)", "** 4) / 7", "linear.loss.matches-formula"),
    "a constant loss": (COURSE, "return total /", "return 0 /", "linear.loss.matches-formula"),
}
FRAGILE = {
    "saturated log loss": ("samples_in_columns.py", "logistic.loss.saturated-logits"),
    "global maximum": (
        "softmax_functions.py",
        "scores.max(axis=1, keepdims=True)",
        "scores.max()",
        "softmax.softmax.large-scores",
    ),
    "large offset": (CLOSED, "linear.fit.large-offset"),
    "normal equations": (COLUMNS, "linear.fit.collinear-columns"),
    "integer powers": ("evaluation.py", "polynomial.features.takes-integers"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_fails(check_changed, name):
    *change, clause = FAULTS[name]
    report = check_changed(*change)
    assert report.verdict == "fails", report
    assert clause in [result.id for result in report.results if result.status == "fail"], report


@pytest.mark.parametrize("name", FRAGILE)
def test_a_weakness_is_fragile(check_changed, name):
    *change, clause = FRAGILE[name]
    report = check_changed(*change)
    assert report.verdict == "conforms", report
    assert clause in [result.id for result in report.results if result.status == "fragile"], report


def test_each_fault_of_one_class_is_reported(check_changed):
    forgets = ("return X @ self.w + self.b", "return X @ self.w")
    inline = ("errors = self.predict(X) - y", "errors = X @ self.w + self.b - y")
    report = check_changed(DESCENT, *TWICE, *SHORT_MEAN, *forgets, *inline)
    roots = {result.id for result in report.results if result.status == "fail" and not result.follows}
    assert roots == {
        "linear.fit.steps-along-gradient",
        "linear.fit.reports-its-loss",
        "linear.fit.scores-follow-coefficients",
    }
