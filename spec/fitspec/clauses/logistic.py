"""Logistic regression: the sigmoid, cross-entropy, its gradient, descent, and saving θ."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fitspec.clauses.judging import formulas, peers
from fitspec.clauses.registry import Violation, assert_within, must, should
from fitspec.errors import Raised
from fitspec.oracles import autodiff, bounds, descent
from fitspec.oracles.families import LOGISTIC, Array
from fitspec.strategies import listed
from fitspec.strategies.points import (
    descents,
    integer_points,
    logits,
    penalised_points,
    points,
    saturated_points,
)
from fitspec.targets.bound import Function

THETAS = listed({"theta": np.array([0.1, -2.0])}, {"theta": np.geomspace(1e-300, 1e300, 785) / 3})
PICKLES = listed({"theta": np.array([1.0, 2.0], dtype=object)})


@must("logistic.sigmoid.matches-formula", "sigmoid", logits(8))
def sigmoid_matches_formula(sigmoid: Function, z: Array) -> None:
    r"""The sigmoid turns each score into a probability.

    $$\sigma(z) = \frac{1}{1 + e^{-z}}$$

    Everything else in logistic regression is built on it.
    """
    assert_within(sigmoid(z), LOGISTIC.response(z), 8 * bounds.SINGLE)


@should("logistic.sigmoid.saturates", "sigmoid", logits(1000))
def sigmoid_saturates(sigmoid: Function, z: Array) -> None:
    """For scores of any size, the sigmoid is as accurate as the dtype that it returns.

    The exponential overflows past 709, which gives an exception or ∞/∞ in some forms. Unscaled features
    get there.
    """
    got = sigmoid(z)
    assert_within(got, LOGISTIC.response(z), 8 * bounds.precision_of(got))


@must("logistic.sigmoid-derivative.matches-formula", "sigmoid_derivative", logits(8))
def derivative_matches_formula(derivative: Function, z: Array) -> None:
    r"""The sigmoid's derivative follows from its value.

    $$\sigma'(z) = \sigma(z) (1 - \sigma(z))$$

    This factor cancels in the gradient of cross-entropy, which is why that gradient is so simple.
    """
    assert_within(derivative(z), LOGISTIC.response(z) * LOGISTIC.response(-z), 8 * bounds.SINGLE)


@should("logistic.sigmoid-derivative.saturates", "sigmoid_derivative", logits(1000))
def derivative_saturates(derivative: Function, z: Array) -> None:
    """For scores of any size, the derivative is as accurate as the dtype that it returns.

    Written as a quotient of exponentials, it is ∞/∞ for very negative scores.
    """
    got = derivative(z)
    assert_within(got, LOGISTIC.response(z) * LOGISTIC.response(-z), 8 * bounds.precision_of(got))


@must("logistic.probability.matches-formula", "logistic_probability", points(LOGISTIC, labelled=False))
def probability_matches_formula(probability: Function, theta: Array, X: Array) -> None:
    r"""The probability of class 1 is the sigmoid of the linear score.

    $$p = \sigma(X\theta)$$

    The score is the log-odds, so each weight says how its feature shifts the odds.
    """
    tolerance = bounds.scores(theta, X, bounds.SINGLE) / 4 + 8 * bounds.SINGLE
    assert_within(probability(theta, X), LOGISTIC.response(X @ theta), tolerance)


@must("logistic.predict.thresholds-at-half", "logistic_predict", points(LOGISTIC, labelled=False, small=15))
def predict_thresholds_at_half(predict: Function, theta: Array, X: Array) -> None:
    r"""The label is 1 where the probability is at least ½, and 0 elsewhere.

    $$\sigma(x^T \theta) \ge 1/2 \iff x^T \theta \ge 0$$

    The threshold is ½ on the probability and 0 on the score. Mixing the two moves the boundary.
    """
    z = X @ theta
    close = np.abs(z) <= bounds.scores(theta, X, bounds.SINGLE) + 8 * bounds.SINGLE
    assert_within(predict(theta, X), (z >= 0).astype(int), close & ~((z == 0) & predict.strict))


@must("logistic.loss.matches-formula", "logistic_loss", points(LOGISTIC))
def loss_matches_formula(loss: Function, theta: Array, X: Array, y: Array) -> None:
    r"""The loss is the mean cross-entropy.

    $$J(\theta) = -\frac{1}{m} \sum_i [y_i \log p_i + (1 - y_i) \log(1 - p_i)]$$

    It is minus the log-likelihood of the labels, per row, and it is convex in θ.
    """
    formulas.check_loss(loss, theta, X, y)


@must("logistic.loss.adds-penalty", "logistic_loss", penalised_points(LOGISTIC), follows=())
def loss_adds_penalty(loss: Function, theta: Array, X: Array, y: Array, l2: float) -> None:
    r"""A penalty strength adds half its multiple of the squared parameters.

    $$J_\lambda(\theta) = J(\theta) + \frac{\lambda}{2} \sum_j \theta_j^2$$

    The default strength is zero, so a mistake here stays hidden until someone turns it on.
    """
    formulas.check_penalty(loss, theta, X, y, l2)


@must("logistic.loss.penalty-per-column", "logistic_loss", penalised_points(LOGISTIC, True, wide=3))
def loss_takes_a_strength_per_column(loss: Function, theta: Array, X: Array, y: Array, l2: Array) -> None:
    """With one strength for each column, each parameter is penalised by its own.

    A strength of zero is how an intercept is left free.
    """
    formulas.check_penalty(loss, theta, X, y, l2)


@should("logistic.loss.saturated-logits", "logistic_loss", saturated_points(LOGISTIC))
def loss_survives_saturation(loss: Function, theta: Array, X: Array, y: Array) -> None:
    r"""The loss stays right when probabilities round to 0 or 1.

    $$-\log \sigma(z) = \log(1 + e^{-z})$$

    Taking the logarithm of a rounded probability gives NaN or ∞, and clipping it caps the loss.
    `logaddexp` does neither.
    """
    formulas.check_precisely(loss, theta, X, y, saturated=True)


@should("logistic.loss.full-precision", "logistic_loss", points(LOGISTIC, small=0))
def loss_has_full_precision(loss: Function, theta: Array, X: Array, y: Array) -> None:
    """The loss is as accurate as the dtype that it returns.

    A small constant inside the logarithm biases every value, not only the extreme ones.
    """
    formulas.check_precisely(loss, theta, X, y)


@must("logistic.gradient.matches-autodiff", "logistic_gradient", points(LOGISTIC))
def gradient_matches_autodiff(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    r"""The gradient is the derivative of the loss.

    $$\nabla J(\theta) = X^T (\sigma(X\theta) - y) / m$$

    It differs from the linear gradient only by the sigmoid, which makes the sigmoid easy to leave out.
    """
    formulas.check_gradient(gradient, theta, X, y, autodiff.gradient(LOGISTIC, theta, X, y))


@must("logistic.gradient.matches-finite-differences", "logistic_gradient", points(LOGISTIC, small=3, wide=5))
def gradient_matches_differences(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """Each component of the gradient is the slope of the loss along that parameter.

    SciPy measures the slope from values of the loss alone.
    """
    formulas.check_differences(gradient, theta, X, y)


@must("logistic.gradient.adds-penalty", "logistic_gradient", penalised_points(LOGISTIC), follows=())
def gradient_adds_penalty(gradient: Function, theta: Array, X: Array, y: Array, l2: float) -> None:
    r"""A penalty strength adds its multiple of θ.

    $$\nabla J_\lambda(\theta) = \nabla J(\theta) + \lambda \theta$$

    With the other sign, descent pushes the weights away from zero.
    """
    formulas.check_penalty(gradient, theta, X, y, l2)


@must("logistic.gradient.penalty-per-column", "logistic_gradient", penalised_points(LOGISTIC, True, wide=3))
def gradient_takes_a_strength_per_column(
    gradient: Function, theta: Array, X: Array, y: Array, l2: Array
) -> None:
    """With one strength for each column, each component gains its own multiple of its parameter.

    The gradient must leave free the same parameters that the loss does.
    """
    formulas.check_penalty(gradient, theta, X, y, l2)


@must("logistic.gradient.matches-own-loss", "logistic_gradient", points(LOGISTIC, small=6, wide=4))
def gradient_matches_own_loss(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """The gradient is the slope of the implementation's own loss, penalty included.

    An optimiser that is given both, such as L-BFGS, stops in the wrong place if they differ.
    """
    formulas.check_own_loss(gradient, theta, X, y)


@should("logistic.gradient.saturated-logits", "logistic_gradient", saturated_points(LOGISTIC))
def gradient_survives_saturation(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """The gradient stays right when probabilities round to 0 or 1.

    A confidently wrong row should pull hardest. Dividing by p(1 − p) on the way turns it into NaN.
    """
    formulas.check_precisely(gradient, theta, X, y, saturated=True)


@should("logistic.gradient.full-precision", "logistic_gradient", points(LOGISTIC, small=0))
def gradient_has_full_precision(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """The gradient is as accurate as the dtype that it returns.

    Descent can get no nearer to the optimum than the error in its gradient allows.
    """
    formulas.check_precisely(gradient, theta, X, y)


@should("logistic.gradient.takes-integers", "logistic_gradient", integer_points(LOGISTIC))
def gradient_takes_integers(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """Arrays of integers give the same gradient as arrays of floats.

    Pixels and labels often arrive as integers.
    """
    formulas.check_precisely(gradient, theta, X, y)


@must("logistic.descent.follows-gradient", "logistic_descent", descents(LOGISTIC, 0, 20))
def descent_follows_gradient(
    descend: Function, theta: Array, X: Array, y: Array, learning_rate: float, steps: int
) -> None:
    r"""Each step of batch descent moves every parameter at once against the gradient.

    $$\theta \leftarrow \theta - \alpha \nabla J(\theta)$$

    There is no closed form for the optimum, so the steps are all that there is to check.
    """
    expected, drift = descent.walk(LOGISTIC, theta, [(X, y)] * steps, learning_rate)
    assert_within(descend(theta, X, y, learning_rate, steps), expected, drift)


def _row_by_row(theta: Array, X: Array, y: Array, rate: float, epochs: int) -> tuple[Array, float]:
    return descent.walk(LOGISTIC, theta, [(X[[i]], y[[i]]) for i in range(len(X))] * epochs, rate)


@must("logistic.sgd.matches-row-steps", "logistic_sgd", descents(LOGISTIC, 0, 3, "epochs"))
def sgd_matches_row_steps(
    sgd: Function, theta: Array, X: Array, y: Array, learning_rate: float, epochs: int
) -> None:
    r"""An epoch takes one step for each row, in order, each from where the last one ended.

    $$\theta \leftarrow \theta - \alpha (\sigma(x_i^T \theta) - y_i) x_i$$

    A step on one row is not divided by m, and the next row sees its effect.
    """
    assert_within(sgd(theta, X, y, learning_rate, epochs), *_row_by_row(theta, X, y, learning_rate, epochs))


@must("logistic.sgd.matches-scikit-learn", "logistic_sgd", descents(LOGISTIC, 1, 3, "epochs"), full=True)
def sgd_matches_scikit_learn(
    sgd: Function, theta: Array, X: Array, y: Array, learning_rate: float, epochs: int
) -> None:
    """The result is that of scikit-learn's `SGDClassifier` at a constant rate, with no shuffling or penalty.

    With those settings the two are the same algorithm.
    """
    _, drift = _row_by_row(theta, X, y, learning_rate, epochs)
    assert_within(
        sgd(theta, X, y, learning_rate, epochs), peers.sgd(theta, X, y, learning_rate, epochs), drift
    )


@must("logistic.save.writes-npy", "save_theta", THETAS)
def save_writes_npy(save: Function, theta: Array) -> None:
    """Saving θ replaces the file at that path with a `.npy` file that holds every bit of it.

    A model that is rounded on its way to the disk is no longer the one that was tested.
    """
    with TemporaryDirectory() as folder:
        path = Path(folder, "saved theta.npy")
        np.save(path, [7.0])
        save(theta, str(path))
        try:
            saved = np.load(path)
        except (OSError, ValueError, EOFError) as error:
            raise Violation(f"NumPy cannot read the file: {error}") from None
    assert_within(saved, theta, 0)


@must("logistic.load.reads-npy", "load_theta", THETAS)
def load_reads_npy(load: Function, theta: Array) -> None:
    """Loading a `.npy` file gives back the θ that was saved.

    The format is NumPy's own, so parameters can move between implementations.
    """
    with TemporaryDirectory() as folder:
        np.save(path := Path(folder, "saved theta.npy"), theta)
        assert_within(load(str(path)), theta, 0)


@should("logistic.load.never-unpickles", "load_theta", PICKLES)
def load_never_unpickles(load: Function, theta: Array) -> None:
    """A file that holds pickled objects is refused.

    Unpickling runs whatever code the file's author chose.
    """
    with TemporaryDirectory() as folder, suppress(Raised):
        np.save(path := Path(folder, "objects.npy"), theta)
        raise Violation("it loaded a pickle", load.run(load.code, {"path": str(path)}), "an error")
