"""The catalogued mistakes under fitspec, `check_estimator`, SciPy's `check_grad` and JAX's `check_grads`.

python benchmarks/peers.py [--list]

Each tool gets only what it is made for, and the same code without the mistake to count false alarms.
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import jax
import numpy as np
from jax.test_util import check_grads
from scipy.optimize import check_grad
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import fitspec_reference
from fitspec.clauses import CLAUSES
from fitspec.faults import FAULTS, Fault, building
from fitspec.faults.registry import GRADIENTS, LOSSES, TRAINERS
from fitspec.faults.textbook import Book, family_of
from fitspec.options import Options
from fitspec.oracles.families import LINEAR, SOFTMAX, with_ones
from fitspec.runner import Session
from fitspec.targets.local import LocalHost

jax.config.update("jax_enable_x64", True)
Function = Callable[..., Any]


def flagged_by_fitspec(target: Any) -> bool:
    report = Session("", LocalHost(target), Options(unshrunk=frozenset(CLAUSES))).report()
    return any(result.status in ("fail", "fragile") for result in report.results)


def with_derivative(loss: Function, gradient: Function) -> Function:
    function = jax.custom_vjp(lambda theta: jax.numpy.asarray(loss(theta)[0]))
    function.defvjp(lambda theta: (function(theta), theta), lambda theta, scale: (scale * gradient(theta),))
    return function


@dataclass
class Pair:
    """A loss and its gradient, under the specification's names."""

    family: str
    loss: Function
    gradient: Function
    penalised: bool

    def points(self) -> list[tuple[Function, Function, Any]]:
        """The two as functions of a flat θ, on six random problems. Any penalty is on in half of them."""
        rng, family, found = np.random.default_rng(0), family_of(self.family), []
        for m, n in ((5, 2), (10, 3), (15, 3), (20, 4), (25, 5), (50, 6)):
            shape = (n, 3) if family is SOFTMAX else (n,)
            y = (
                rng.normal(size=m)
                if family is LINEAR
                else rng.integers(3 if family is SOFTMAX else 2, size=m)
            )
            data = (rng.normal(size=(m, n)), y, *[0.5] * (self.penalised and m % 2))

            def flat(function: Function, theta: Any, shape: Any = shape, data: Any = data) -> Any:
                return np.ravel(function(np.reshape(np.asarray(theta), shape), *data))

            found.append(
                (partial(flat, self.loss), partial(flat, self.gradient), rng.normal(size=shape).ravel())
            )
        return found

    def scipy(self) -> bool:
        """It returns a distance and leaves the threshold to its user."""
        return not all(
            check_grad(lambda t, loss=loss: loss(t)[0], gradient, theta)
            <= 1e-5 * (1 + np.linalg.norm(gradient(theta)))
            for loss, gradient, theta in self.points()
        )

    def jax(self) -> bool:
        """The gradient is given as the loss's custom derivative, and checked at the default tolerance."""
        for loss, gradient, theta in self.points():
            try:
                check_grads(with_derivative(loss, gradient), (theta,), order=1, modes=["rev"])
            except AssertionError:
                return True
        return False

    def fitspec(self) -> bool:
        return flagged_by_fitspec({function.__name__: function for function in (self.loss, self.gradient)})


def pair_with(fault: Fault) -> Pair:
    """The faulty function beside a correct partner."""
    family, _, kind = fault.operation.partition("_")
    ridge = family == "linear" and fault.forms[0][0].startswith("penalty")
    unchanged = [("penalty", Book.penalty)] * ridge
    functions = {part: building.build(f"{family}_{part}", *unchanged) for part in ("loss", "gradient")}
    return Pair(family, **functions | {kind: fault.build()}, penalised=ridge or family != "linear")


class Adapter(BaseEstimator):
    """Gives a model a safe rate, and the input checks and interface that scikit-learn asks for."""

    # Classes that are built at run time cannot be pickled, which is no part of any mistake. So the
    # class and then its instances are kept here, and an adapter holds only a position.
    kept: ClassVar[list[Any]] = []

    def _fit(self, X: Any, y: Any) -> "Adapter":
        model = self.kept[0]()
        if isinstance(model, building.Regressor):
            model.learning_rate, model.steps = 1 / (LINEAR.smoothness(with_ones(X)) + 0.01), 300
        if hasattr(model, "l2"):
            model.l2 = 0.01
        self.kept.append(model.fit(X, y))
        self.fitted_ = len(self.kept) - 1
        return self

    def _ask(self, method: str, X: Any) -> Any:
        check_is_fitted(self)
        return getattr(self.kept[self.fitted_], method)(validate_data(self, X, reset=False, dtype=float))

    def predict(self, X: Any) -> Any:
        return self._ask("predict", X)


class Regressor(RegressorMixin, Adapter):
    def fit(self, X: Any, y: Any) -> Adapter:
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        return self._fit(X, y.astype(float))


class Classifier(ClassifierMixin, Adapter):
    def fit(self, X: Any, y: Any) -> Adapter:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("y has one class")
        return self._fit(X, y)

    def predict_proba(self, X: Any) -> Any:
        return self._ask("predict_proba", X)

    def decision_function(self, X: Any) -> Any:
        return self._ask("decision_function", X)


def flagged_by_scikit_learn(model: Any) -> bool:
    Adapter.kept[:] = [model]
    adapter = Classifier if hasattr(model, "predict_proba") else Regressor
    return any(result["status"] == "failed" for result in check_estimator(adapter(), on_fail=None))


def compare(tools: dict[str, Function], faulty: dict[str, Any], correct: list[Any]) -> None:
    for tool, flags in tools.items():
        missed = [name for name, subject in faulty.items() if not flags(subject)]
        alarms = sum(map(flags, correct))
        print(f"  {tool:<16} caught {len(faulty) - len(missed)} of {len(faulty)}", end="")
        print(f", false alarms {alarms} of {len(correct)}", flush=True)
        if "--list" in sys.argv:
            print("".join(f"    missed {name}\n" for name in missed), end="")


def main() -> None:
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    faults = {f"{fault.name} in {fault.operation}": fault for fault in FAULTS}
    print("A loss and its gradient")
    pairs = {name: pair_with(f) for name, f in faults.items() if f.operation in (*LOSSES, *GRADIENTS)}
    correct = [
        Pair(family, source(f"{family}_loss"), source(f"{family}_gradient"), family != "linear")
        for family in ("linear", "logistic", "softmax")
        for source in (building.build, partial(getattr, fitspec_reference))
    ]
    compare({"fitspec": Pair.fitspec, "check_grad": Pair.scipy, "check_grads": Pair.jax}, pairs, correct)

    print("Estimators")
    models = {name: fault.build() for name, fault in faults.items() if fault.operation in TRAINERS}
    sound = [
        *map(building.build, TRAINERS),
        building.Solver,
        *(getattr(fitspec_reference, n) for n in TRAINERS),
    ]
    compare({"fitspec": flagged_by_fitspec, "check_estimator": flagged_by_scikit_learn}, models, sound)

    print("Operations that none of the other tools takes")
    rest = {name: fault for name, fault in faults.items() if name not in pairs and name not in models}
    operations = dict.fromkeys(fault.operation for fault in rest.values())
    built = {name: fault.build() for name, fault in rest.items()}
    compare({"fitspec": flagged_by_fitspec}, built, [*map(building.build, operations)])


if __name__ == "__main__":
    main()
