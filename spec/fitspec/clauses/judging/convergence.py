"""Tells a trainer that is correct but stopped early from one that is wrong.

It is given a safe rate and ever more steps. Reaching a recognised optimum passes. Diverging, or settling
elsewhere at two different rates, fails. Anything else is undecided.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitspec.clauses.judging import stepping
from fitspec.clauses.judging.stepping import is_single
from fitspec.clauses.registry import Violation
from fitspec.errors import Inapplicable, Raised, Stopped, Undecided
from fitspec.oracles import descent, objectives
from fitspec.oracles.families import LINEAR, LOGISTIC, SOFTMAX, Array, with_ones
from fitspec.oracles.objectives import Objective
from fitspec.strategies.problems import probe
from fitspec.targets.binding import vocabulary
from fitspec.targets.estimator import Estimator, Model

__all__ = ["is_single"]

# Relative distances from the optimum. The gap in the objective is their square.
REACHED = 1e-3
NEAR = 1e-2  # enough for a solver that is still closing in, or that has a stopping rule of its own
NOISY = 1e-1  # stochastic and subgradient steps get no nearer than about their rate
FAR = 0.5
STEPS = (200, 600, 1800, 6000, 24_000)
MOST_STEPS = STEPS[-1]


@dataclass(frozen=True)
class Fit:
    model: Model | None  # None if it raised
    objective: Objective
    one_vs_rest: bool = False
    problem: str = ""
    steps: int = 0

    @property
    def error(self) -> float:
        return self.objective.error


def probe_of(estimator: Estimator, classes: int = 2) -> tuple[Array, Array]:
    return probe(estimator.family, 48, estimator.shape.features(6), 0, classes)


def strengths(m: int) -> tuple[float, float]:
    """Penalties that move the fit clearly: the second is for one that is divided by m."""
    return 0.05, 0.05 * m


def common(estimator: Estimator, X: Array) -> dict[str, Any]:
    """Whole batches, and no stopping before the count is up."""
    return {"batch": len(X)} | (
        {"tolerance": 1e-12, "patience": MOST_STEPS} if "steps" in estimator.knobs else {}
    )


def sketch(estimator: Estimator, classes: int = 2) -> Model:
    """A short, safe fit on the probe."""
    if ("sketch", classes) not in estimator.memo:
        X, y = probe_of(estimator, classes)
        estimator.memo["sketch", classes] = estimator.fit(X, y, **estimator.gentle(X), penalty=0.0)
    return estimator.memo["sketch", classes]


def require_multiclass(estimator: Estimator) -> None:
    try:
        columns = sketch(estimator, 3).estimate.shape[1:]
    except Raised:
        columns = ()
    if columns != (3,):
        raise Inapplicable("it is a binary classifier")


def is_stochastic(estimator: Estimator) -> bool:
    """Whether the order of the rows matters."""
    if "stochastic" not in estimator.memo:
        model = sketch(estimator)
        turned = estimator.fit(model.X[::-1], model.y[::-1], **model.knobs | {"penalty": 0.0})
        apart = np.abs(turned.estimate - model.estimate).max() / np.abs(model.estimate).max()
        estimator.memo["stochastic"] = bool(apart > (1e-4 if is_single(estimator) else 1e-7))
    return estimator.memo["stochastic"]


def attempt(estimator: Estimator, X: Array, y: Array, penalties: bool, **knobs: Any) -> Fit:
    try:
        model = estimator.fit(X, y, **knobs)
        theta = model.theta
    except Raised as error:  # an overflow is a way to diverge
        return Fit(None, Objective(), problem=str(error))
    noise = REACHED if "rate" in knobs or "steps" in estimator.knobs or is_single(estimator) else 1e-9
    if theta.ndim == 1:
        return Fit(model, objectives.identify(estimator.family, theta, X, y, penalties, noise))
    fits = [
        Fit(model, objectives.identify(SOFTMAX, W, X, y, penalties, noise))
        for W in (theta - theta.mean(axis=1, keepdims=True), theta)
    ]
    apart = [objectives.identify(LOGISTIC, w, X, y == k, penalties, noise) for k, w in enumerate(theta.T)]
    return min(
        *fits, Fit(model, max(apart, key=lambda o: o.error), one_vs_rest=True), key=lambda fit: fit.error
    )


def study(estimator: Estimator) -> Fit:
    """The fit on the probe, with any penalty that can be turned off turned off."""
    return converge(estimator, *probe_of(estimator))


def converge(estimator: Estimator, X: Array, y: Array, penalty: float = 0.0) -> Fit:
    """A fit at or on its way to a recognised optimum."""
    key = ("fit", X.tobytes(), y.tobytes(), penalty if "penalty" in estimator.knobs else 0.0)
    if key not in estimator.memo:
        try:
            estimator.memo[key] = _Trial(estimator, X, y, penalty).run()
        except (Violation, Undecided) as error:
            estimator.memo[key] = (error, estimator.last)
    if isinstance(estimator.memo[key], tuple):
        error, estimator.last = estimator.memo[key]
        raise error
    return estimator.memo[key]


def trained(estimator: Estimator, X: Array, y: Array) -> Model:
    """The best model to be had, for clauses that do not depend on its being the right one."""
    try:
        fit = converge(estimator, X, y)
        if fit.model and fit.model.X is X or fit.model and np.array_equal(fit.model.X, X):
            return fit.model
    except Stopped:
        raise
    except (Violation, Undecided):
        pass
    model = estimator.fit(X, y, **estimator.gentle(X) | {"steps": 100})
    if not np.all(np.abs(model.estimate) < 1e6):
        raise Inapplicable("its fit diverges")
    return model


class _Trial:
    def __init__(self, estimator: Estimator, X: Array, y: Array, penalty: float) -> None:
        self.estimator, self.X, self.y, self.penalty = estimator, X, y, penalty
        self.knobs = common(estimator, X) | {"penalty": penalty}
        self.penalty_on = "penalty" in estimator.knobs and penalty != 0
        # A penalty with no knob can be told from a fault only where there are equations to spare.
        self.penalties = self.penalty_on or X.shape[1] > 4
        if not self.penalties and not estimator.shape.width and not np.array_equal(X, probe_of(estimator)[0]):
            try:
                self.penalties = study(estimator).objective.penalised
            except Violation:
                self.penalties = False
        self.fits: list[Fit] = []

    def run(self) -> Fit:
        for knobs in self._ladder():
            try:
                fit = attempt(self.estimator, self.X, self.y, self.penalties, **self.knobs | knobs)
            except Stopped:
                if not self.fits:
                    raise
                break
            self.fits.append(replace(fit, steps=knobs.get("steps", 0)))
            if fit.error <= self._enough(fit):
                return fit
            if self._settled() or self._diverges() or self._hopeless():
                break
        return self._judge()

    def _enough(self, fit: Fit) -> float:
        if fit.error <= REACHED or fit.error > NOISY:
            return REACHED
        if fit.objective.l1 and self.penalty_on:
            return NOISY / 2
        if not is_stochastic(self.estimator):
            return REACHED
        return 2 * NEAR if fit.objective.penalised and not self.penalty_on else NOISY

    def _ladder(self) -> Iterator[dict[str, Any]]:
        knobs, m = self.estimator.knobs, len(self.X)
        family = SOFTMAX if self.y.max() > 1 and self.estimator.family is LOGISTIC else self.estimator.family
        L = family.smoothness(with_ones(self.X)) + 2 * self.penalty / (m if self.penalty > 1 else 1)
        if "rate" not in knobs:
            if "steps" not in knobs:
                yield {}
                yield from [{"tolerance": 1e-10}] * ("tolerance" in knobs)
            else:
                yield from ({"steps": steps} for steps in STEPS[1:])
            return
        if "steps" not in knobs:
            yield from [{}] * (knobs["rate"] is not None)
            for rate in (1 / (2 * m * L), 1 / (4 * m * L), 1 / (8 * L), 1 / (2 * L)):
                yield {"rate": rate}
                if len(self.fits) > 2 and not self.fits[-1].error <= 1:
                    return
            return
        multiple = stepping.multiple(self.estimator, m)
        rates = [1.5 / (multiple * L)] if multiple else [1 / (1.25 * L), 1 / (8 * L), 1 / (2 * m * L)]
        yield from ({"rate": rate, "steps": STEPS[0]} for rate in rates)
        rate = min(zip(self.fits, rates, strict=True), key=lambda pair: (pair[0].error, pair[1]))[1]
        errors = [1.0, min(fit.error for fit in self.fits)]
        for steps in STEPS[1:]:
            closing = errors[-1] < errors[-2] / 1.5 and not is_stochastic(self.estimator)
            if (
                not closing
                and multiple
                and rate < rates[0]
                and errors[-1] <= 1
                and not is_stochastic(self.estimator)
            ):
                rate *= 2  # back to the safe rate: this too shows whether it has settled, and sooner
            elif not closing:
                rate /= 2 if errors[-1] <= 1 or multiple else 4
            yield {"rate": rate, "steps": steps}
            errors.append(self.fits[-1].error)

    def _settled(self) -> bool:
        """Whether the last two runs ended at the same place: at different rates, if there is a rate."""
        last = [fit.model for fit in self.fits[-2:] if fit.model]
        if len(last) < 2 or last[0].knobs.get("rate", 0) == last[1].knobs.get("rate"):
            return False
        apart = np.abs(last[0].theta - last[1].theta).max() / np.abs(last[0].theta).max()
        return bool(apart <= max(1e-4 * min(self.fits[-1].error, 1), 1e-4 * is_single(self.estimator)))

    def _long_runs(self) -> list[Fit]:
        return [fit for fit in self.fits if fit.steps > STEPS[0]]

    def _diverges(self) -> bool:
        """Whether the two longest runs end with a higher loss than θ = 0 has, and the longer one highest."""
        losses = [self._loss(fit) for fit in self._long_runs()[-2:]]
        return len(losses) == 2 and 1 < losses[0] <= losses[1] and not self._settled()

    def _loss(self, fit: Fit) -> float:
        """As a multiple of the loss at zero."""
        if fit.model is None:
            return np.inf
        theta, X = fit.model.theta, with_ones(self.X)
        family = SOFTMAX if theta.ndim > 1 else self.estimator.family
        ratio = family.loss(theta, X, self.y) / family.loss(np.zeros(theta.shape), X, self.y)
        return float(np.nan_to_num(ratio, nan=np.inf, posinf=np.inf))

    def _hopeless(self) -> bool:
        """Whether three times the steps have left it as far away as before."""
        errors = [fit.error for fit in self._long_runs()]
        return (
            len(errors) > 1 and min(fit.error for fit in self.fits) > FAR and errors[-1] > 0.97 * errors[-2]
        )

    def _judge(self) -> Fit:
        estimator, best = self.estimator, min(self.fits, key=lambda fit: fit.error)
        settled, has_rate = self._settled(), "rate" in estimator.knobs
        if (
            best.error <= NEAR
            and not self._diverges()
            and not (settled and has_rate and "steps" in estimator.knobs)
        ):
            return best
        # A stopping rule of its own ends descent near the optimum, at a point that varies with the rate.
        halted = not settled and self.fits[-1].error <= NOISY and stepping.multiple(estimator, len(self.X))
        if best.model and not self.penalty_on and (halted or self._on_path(best.model)):
            return replace(best, objective=replace(best.objective, l1=0.0, l2=0.0))
        if (
            not has_rate and not best.error <= 1 and len(self.X) > 12
        ):  # its own rate may be too large for this set
            X, y = probe(
                estimator.family,
                12,
                estimator.shape.features(1),
                0,
                int(self.y.max()) + 1 if estimator.family is LOGISTIC else 2,
            )
            return converge(estimator, X / 2, y, self.penalty)
        if best.model is None:
            raise Raised(best.problem)
        if vocabulary.mentions(estimator.uses, "holds_out") and best.error < FAR:
            raise Undecided("it seems to hold rows out for validation; turn that off with --set")
        if self._diverges():
            raise self._violation(next(fit for fit in self.fits[::-1] if fit.model), "it diverges")
        if self._is_wrong(best, settled):
            raise self._violation(
                next(fit for fit in self.fits[::-1] if fit.model), "it ends away from the optimum"
            )
        raise Undecided(
            f"it ends {best.error:.1%} from the optimum without settling; a constant rate and a step count to set would decide it"
        )

    def _is_wrong(self, best: Fit, settled: bool) -> bool:
        estimator = self.estimator
        assert best.model
        if not {"rate", "steps"} & set(estimator.knobs):  # this fit is all that its user will get
            again = estimator.fit(self.X, self.y, seed=1, **self.knobs).theta
            repeatable = np.allclose(again, best.model.theta, rtol=1e-6, equal_nan=True)
            return not best.error <= 1 or (repeatable and (best.error > FAR or not is_stochastic(estimator)))
        if settled or not best.error <= 1:
            return True
        if not {"rate", "steps"} <= set(estimator.knobs):
            return False
        last = [fit for fit in self.fits[-3:] if fit.model]
        errors = [fit.error for fit in last]
        stalled = len(last) == 3 and max(errors) < 1.1 * min(errors) and min(errors) > NOISY
        return best.error > FAR or stalled

    def _on_path(self, model: Model) -> bool:
        estimator, X, y = self.estimator, self.X, self.y
        if model.theta.ndim > 1:
            return False
        scores = with_ones(X) @ model.theta
        try:
            halved = (
                with_ones(X / 2)
                @ estimator.fit(X / 2, y, **self.knobs | dict(model.knobs) | {"penalty": 0.0}).theta
            )
        except Raised:
            return False
        raw = np.abs(halved - scores).max() > 1e-4 * np.abs(scores).max()
        distance = descent.distance_from_paths(estimator.family, model.theta, X, y, raw)
        return distance <= (0.25 if is_stochastic(estimator) else 0.05)

    def _violation(self, fit: Fit, what: str) -> Violation:
        assert fit.model
        fit.model.show()
        theta, family = fit.model.theta, self.estimator.family
        details = {"X": self.X, "y": self.y, **({"penalty": self.penalty} if self.penalty_on else {})}
        if theta.ndim > 1:
            gradient = SOFTMAX.gradient(theta, with_ones(self.X), self.y)
            return Violation(
                f"{what}: the loss's gradient there", gradient, 0 * np.nan_to_num(gradient), **details
            )
        optimum = descent.optimum(LINEAR if family is LINEAR else LOGISTIC, with_ones(self.X), self.y)
        unpenalised = (
            "; no positive penalty explains it, and expected is the optimum with none" * self.penalty_on
        )
        return Violation(f"{what} (intercept first){unpenalised}", theta, optimum, **details)
