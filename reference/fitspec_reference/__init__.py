"""The reference implementation of fitspec: linear, polynomial and logistic regression on NumPy and SciPy."""

from .classifier import LogisticRegression
from .linear import (
    LinearRegression,
    least_squares,
    linear_descent,
    linear_gradient,
    linear_loss,
    linear_predict,
)
from .logistic import (
    logistic_descent,
    logistic_gradient,
    logistic_loss,
    logistic_predict,
    logistic_probability,
    logistic_sgd,
    sigmoid,
    sigmoid_derivative,
)
from .metrics import (
    accuracy,
    classification_report,
    confusion_matrix,
    f1_score,
    mean_absolute_error,
    mean_squared_error,
    precision,
    r2_score,
    recall,
    root_mean_squared_error,
)
from .multinomial import softmax, softmax_gradient, softmax_loss
from .polynomial import polynomial_features, polynomial_fit, polynomial_predict
from .storage import load_theta, save_theta
from .validation import (
    choose_degree,
    cross_validation_scores,
    early_stopping,
    kfold,
    train_validation_test_split,
)

__all__ = [
    "LinearRegression",
    "LogisticRegression",
    "accuracy",
    "choose_degree",
    "classification_report",
    "confusion_matrix",
    "cross_validation_scores",
    "early_stopping",
    "f1_score",
    "kfold",
    "least_squares",
    "linear_descent",
    "linear_gradient",
    "linear_loss",
    "linear_predict",
    "load_theta",
    "logistic_descent",
    "logistic_gradient",
    "logistic_loss",
    "logistic_predict",
    "logistic_probability",
    "logistic_sgd",
    "mean_absolute_error",
    "mean_squared_error",
    "polynomial_features",
    "polynomial_fit",
    "polynomial_predict",
    "precision",
    "r2_score",
    "recall",
    "root_mean_squared_error",
    "save_theta",
    "sigmoid",
    "sigmoid_derivative",
    "softmax",
    "softmax_gradient",
    "softmax_loss",
    "train_validation_test_split",
]
