"""The specification as a reader meets it: chapters, then operations, then clauses."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from fitspec.clauses import Clause
from fitspec.operations import ESTIMATORS, OPERATIONS

if TYPE_CHECKING:
    from fitspec.faults import Fault

TITLES = {
    "linear": "Linear regression",
    "polynomial": "Polynomial regression",
    "validation": "Validation",
    "logistic": "Logistic regression",
    "softmax": "Softmax regression",
    "metrics": "Metrics",
    "mnist": "MNIST",
    "nist": "NIST's certified data",
}
NOTATION = {
    "linear": "X has m rows, one for each sample, and n columns. θ has n values and y has m. The "
    "functions take X as it is: the caller adds any column of ones. α is the learning rate.",
    "polynomial": "X has m rows and no column of ones. θ holds the intercept, then a weight for each "
    "feature.",
    "validation": "The rows are numbered from 0 to m − 1. Fₖ holds the rows that fold k tests, and h₋ₖ is"
    " the polynomial fitted to all the others.",
    "logistic": "X has m rows and n columns, θ has n values, and each label in y is 0 or 1. p holds each "
    "row's probability of a 1. α is the learning rate. λ is `l2`: one number, or one for each column of "
    "X.",
    "softmax": "W has a row for each column of X and a column for each class, and y numbers the classes "
    "from 0. Z = XW holds the scores and P their softmax. Row i of Y has a single 1, in column yᵢ. λ is "
    "`l2`: one number, or one for each column of X.",
    "metrics": "TP, FP and FN count true positives, false positives and false negatives. Where one label "
    "is positive, it is 1. Where labels are listed, they are all those in either argument, sorted.",
    "mnist": "70,000 handwritten digits of 28×28 pixels, each pixel divided by 255.",
    "nist": "Eleven least-squares problems, whose coefficients c are certified to 15 digits.",
}
_DEFAULTS = {"l2": 0.0, "seed": 0}


def signature(name: str) -> str:
    if name in ESTIMATORS:
        return name
    operation = OPERATIONS[name]
    optional = [f"{parameter}={_DEFAULTS[parameter]}" for parameter in operation.optional]
    return f"{name}({', '.join([*operation.parameters, *optional])})"


def by_operation(clauses: Iterable[Clause]) -> dict[str, list[Clause]]:
    """Each operation comes after those that it builds on."""
    groups: dict[str, list[Clause]] = {name: [] for name in OPERATIONS}
    for clause in clauses:
        groups[clause.operation].append(clause)
    return {name: group for name, group in groups.items() if group}


def mistakes(operation: str) -> "list[Fault]":
    from fitspec.faults import FAULTS

    return [fault for fault in FAULTS if fault.operation == operation]
