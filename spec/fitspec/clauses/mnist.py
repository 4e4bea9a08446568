"""MNIST: the tutorial's tasks on real data, with pixels divided by 255."""

from collections.abc import Callable

import numpy as np

from fitspec.clauses.judging import traits
from fitspec.clauses.registry import Violation, assert_within, must
from fitspec.data import mnist
from fitspec.errors import Inapplicable, Undecided
from fitspec.oracles import counting
from fitspec.oracles.families import Array
from fitspec.targets.bound import Function
from fitspec.targets.estimator import Estimator


def _two_classes(
    sgd: Function, positive: Callable[[Array], Array], accuracy: float, recall: float = 0
) -> str:
    (images, digits), (test_images, test_digits) = mnist.load("train"), mnist.load("test")
    X, X_test = (np.insert(pixels, 784, 255, axis=1) / 255 for pixels in (images, test_images))
    theta = sgd(np.zeros(785), X, positive(digits).astype(float), 0.001, 10)
    assert_within(np.zeros(theta.shape), np.zeros(785), 0)
    truth, predicted = positive(test_digits), X_test @ theta.ravel() >= 0
    got = np.array([np.mean(predicted == truth), np.mean(predicted[truth])])
    if np.any(got < [accuracy, recall]):
        raise Violation("accuracy and recall; expected at least these", got, [accuracy, recall], data="MNIST")
    return f"accuracy {got[0]:.2%}, recall {got[1]:.1%}"


@must("mnist.sgd.one-against-the-rest", "logistic_sgd", full=True)
def sgd_finds_the_ones(sgd: Function) -> str:
    """Ten epochs at rate 0.001 from zero tell a 1 from the other digits with 99.2% accuracy and 96% recall.

    Always answering "no" already scores 88.65%, so accuracy alone would prove little.
    """
    return _two_classes(sgd, lambda digits: digits == 1, 0.992, 0.96)


@must("mnist.sgd.zero-against-the-rest", "logistic_sgd", full=True)
def sgd_finds_the_zeros(sgd: Function) -> str:
    """The same training tells a 0 from the other digits with 99.0% accuracy.

    One digit has one shape, which a single set of weights can match.
    """
    return _two_classes(sgd, lambda digits: digits == 0, 0.99)


@must("mnist.sgd.below-five", "logistic_sgd", full=True)
def sgd_finds_the_low_digits(sgd: Function) -> str:
    """The same training tells digits below 5 from the others with 86% accuracy.

    Five shapes share no template, so this shows the limit of a linear boundary.
    """
    return _two_classes(sgd, lambda digits: digits < 5, 0.86)


def _ten_classes(estimator: Estimator, train: int, test: int, accuracy: float) -> str:
    reading = traits.multiclass(estimator)
    if not estimator.queries:
        raise Inapplicable("it makes no predictions of its own")
    (images, digits), (test_images, test_digits) = mnist.load("train"), mnist.load("test")
    model = reading.fit(images[:train] / 255, digits[:train].astype(int))
    kind = "label" if "label" in estimator.queries else next(iter(estimator.queries))
    answer = model.ask(kind, test_images[:test] / 255)
    predicted = answer if kind == "label" else answer.argmax(axis=1)
    estimator.memo["mnist", train] = counting.confusion(test_digits[:test], predicted)
    got = np.mean(predicted == test_digits[:test])
    if got >= accuracy:
        return f"accuracy {got:.2%}"
    if {"rate", "steps", "tolerance"} & set(estimator.knobs):
        raise Undecided(
            f"accuracy {got:.2%} is below {accuracy:.0%}, but it may have stopped early; "
            "give it more steps with --set"
        )
    raise Violation("accuracy; expected at least this", got, accuracy, data="MNIST")


@must("mnist.fit.ten-classes-small", "LogisticRegression", full=True)
def fit_learns_from_two_thousand(estimator: Estimator) -> str:
    """Trained on the first 2000 images, the estimator labels 90% of the first 200 test images.

    With so few rows the classes are separable, and only the penalty keeps the weights finite.
    """
    return _ten_classes(estimator, 2000, 200, 0.90)


@must("mnist.fit.ten-classes", "LogisticRegression", full=True)
def fit_learns_all_the_digits(estimator: Estimator) -> str:
    """Trained on all 60,000 images, the estimator labels 92% of the 10,000 test images.

    This is about as well as any linear model of the pixels can do.
    """
    return _ten_classes(estimator, 60_000, 10_000, 0.92)
