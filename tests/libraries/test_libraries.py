"""Well-known libraries conform with no adapter."""

import pytest

import fitspec

SKLEARN = "sklearn.linear_model:"
SOLVERS = ["lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga"]
L2 = "minimises mean cross-entropy + L2, strength 1/m"
TARGETS = [
    (SKLEARN + "LinearRegression", {}, "minimises half mean squared error"),
    (SKLEARN + "Ridge", {}, "minimises half mean squared error + L2, strength 1/m"),
    (SKLEARN + "Lasso", {}, "minimises half mean squared error + L1, strength 1"),
    (SKLEARN + "SGDRegressor", {}, None),
    (SKLEARN + "SGDClassifier", {"loss": "log_loss"}, None),
    *(
        (
            SKLEARN + "LogisticRegression",
            {"solver": s},
            L2 + "; the intercept is penalised" * (s == "liblinear"),
        )
        for s in SOLVERS
    ),
    ("statsmodels.api:OLS", {}, "minimises half mean squared error; the intercept is absent"),
    ("statsmodels.api:Logit", {}, "minimises mean cross-entropy; the intercept is absent"),
    ("mlxtend.regressor:LinearRegression", {}, "minimises half mean squared error"),
    (
        "mlxtend.regressor:LinearRegression",
        {"method": "sgd", "minibatches": 1},
        "minimises half mean squared error",
    ),
    ("mlxtend.classifier:LogisticRegression", {}, "minimises mean cross-entropy"),
]


@pytest.mark.parametrize(("target", "settings", "objective"), TARGETS)
def test_it_conforms(target, settings, objective):
    report = fitspec.check(target, set=settings)
    assert report.verdict == "conforms", report
    assert objective is None or objective in [binding.convention for binding in report.bindings], report


def test_dropping_small_singular_values_is_fragile():
    report = fitspec.check(SKLEARN + "LinearRegression", only="linear.fit.badly-scaled-columns")
    assert [result.status for result in report.results] == ["fragile"]


def test_a_hinge_loss_is_not_taken_for_logistic_regression():
    assert fitspec.check(SKLEARN + "SGDClassifier").verdict == "undecided"
