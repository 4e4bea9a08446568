"""The operations of the specification, chapter by chapter, with their parameter names."""

from dataclasses import dataclass

CHAPTERS = ("linear", "polynomial", "validation", "logistic", "softmax", "metrics", "mnist", "nist")


@dataclass(frozen=True)
class Operation:
    chapter: str
    parameters: tuple[str, ...]
    optional: tuple[str, ...] = ()
    builds_on: tuple[str, ...] = ()  # the more basic operations that it is usually written with


def _operation(chapter: str, parameters: str, optional: str = "", on: str = "") -> Operation:
    return Operation(chapter, tuple(parameters.split()), tuple(optional.split()), tuple(on.split()))


# Each operation comes after those that it builds on.
OPERATIONS = {
    "linear_predict": _operation("linear", "theta X"),
    "linear_loss": _operation("linear", "theta X y", on="linear_predict"),
    "linear_gradient": _operation("linear", "theta X y", on="linear_predict"),
    "linear_descent": _operation("linear", "theta X y learning_rate steps", on="linear_gradient"),
    "least_squares": _operation("linear", "X y"),
    "LinearRegression": _operation("linear", "", on="least_squares linear_descent"),
    "polynomial_features": _operation("polynomial", "X degree"),
    "polynomial_fit": _operation("polynomial", "X y degree", on="polynomial_features least_squares"),
    "polynomial_predict": _operation("polynomial", "theta X degree", on="polynomial_features"),
    "kfold": _operation("validation", "m k"),
    "train_validation_test_split": _operation("validation", "m validation_size test_size", "seed"),
    "cross_validation_scores": _operation(
        "validation", "X y degree k", on="kfold polynomial_fit polynomial_predict"
    ),
    "choose_degree": _operation("validation", "X y degrees k", on="cross_validation_scores"),
    "early_stopping": _operation(
        "validation",
        "theta X y X_validation y_validation learning_rate steps patience",
        on="linear_loss linear_descent",
    ),
    "sigmoid": _operation("logistic", "z"),
    "sigmoid_derivative": _operation("logistic", "z", on="sigmoid"),
    "logistic_probability": _operation("logistic", "theta X", on="sigmoid"),
    "logistic_predict": _operation("logistic", "theta X", on="logistic_probability"),
    "logistic_loss": _operation("logistic", "theta X y", "l2", on="logistic_probability"),
    "logistic_gradient": _operation("logistic", "theta X y", "l2", on="logistic_probability"),
    "logistic_descent": _operation("logistic", "theta X y learning_rate steps", on="logistic_gradient"),
    "logistic_sgd": _operation("logistic", "theta X y learning_rate epochs", on="logistic_gradient"),
    "save_theta": _operation("logistic", "theta path"),
    "load_theta": _operation("logistic", "path"),
    "softmax": _operation("softmax", "Z"),
    "softmax_loss": _operation("softmax", "W X y", "l2", on="softmax"),
    "softmax_gradient": _operation("softmax", "W X y", "l2", on="softmax"),
    "LogisticRegression": _operation("softmax", "", on="logistic_descent softmax_gradient"),
    "accuracy": _operation("metrics", "y_true y_pred"),
    "mean_squared_error": _operation("metrics", "y_true y_pred"),
    "root_mean_squared_error": _operation("metrics", "y_true y_pred", on="mean_squared_error"),
    "mean_absolute_error": _operation("metrics", "y_true y_pred"),
    "r2_score": _operation("metrics", "y_true y_pred", on="mean_squared_error"),
    "confusion_matrix": _operation("metrics", "y_true y_pred"),
    "precision": _operation("metrics", "y_true y_pred", on="confusion_matrix"),
    "recall": _operation("metrics", "y_true y_pred", on="confusion_matrix"),
    "f1_score": _operation("metrics", "y_true y_pred", on="precision recall"),
    "classification_report": _operation("metrics", "y_true y_pred", on="f1_score accuracy"),
}
ESTIMATORS = ("LinearRegression", "LogisticRegression")
BEYOND_THE_TUTORIAL = ("root_mean_squared_error", "mean_absolute_error", "r2_score")


def foundations(name: str) -> set[str]:
    """Every operation that `name` builds on, directly or through others."""
    direct = OPERATIONS[name].builds_on
    return set(direct).union(*map(foundations, direct))
