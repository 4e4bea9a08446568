"""Tells a trainer that is correct but stopped early from one that is wrong.

It is given a safe rate and ever more steps. Reaching a recognised optimum passes. Diverging, or settling
elsewhere at two different rates, fails. Anything else is undecided.
"""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from fitspec.clauses.judging import stepping
from fitspec.clauses.judging.ladder import Ladder
from fitspec.clauses.judging.runs import FAR, NEAR, NOISY, REACHED, STEPS, Fit, attempt, common
from fitspec.clauses.judging.traits import is_single, is_stochastic
from fitspec.clauses.registry import Violation
from fitspec.errors import OtherObjective, Raised, Stopped, Undecided
from fitspec.oracles import descent, objectives
from fitspec.oracles.families import LINEAR, LOGISTIC, SOFTMAX, Array, with_ones
from fitspec.strategies.problems import probe
from fitspec.targets.estimator import Estimator, Model


class Trial:
    """`hidden` allows a penalty that no knob controls."""

    def __init__(self, estimator: Estimator, X: Array, y: Array, penalty: float, hidden: bool) -> None:
        self.estimator, self.X, self.y, self.penalty = estimator, X, y, penalty
        self.knobs = common(estimator, X) | {"penalty": penalty}
        self.has_rate, self.has_steps = "rate" in estimator.knobs, "steps" in estimator.knobs
        self.penalty_on = "penalty" in estimator.knobs and penalty != 0
        self.penalties = self.penalty_on or hidden
        self.classes = int(y.max()) + 1 if estimator.family is LOGISTIC else 2
        self.multiple = stepping.multiple(estimator, len(X))
        self.fits: list[Fit] = []

    def run(self) -> Fit:
        pace = 0.0  # seconds a step
        m, family = len(self.X), SOFTMAX if self.classes > 2 else self.estimator.family
        L = family.smoothness(with_ones(self.X)) + 2 * self.penalty / (m if self.penalty > 1 else 1)
        for knobs in Ladder(self.estimator, self.fits, m, L, self.penalty_on):
            if pace * knobs.get("steps", 0) > self.estimator.host.timeout / (
                20 if self.estimator.doomed else 2
            ):
                break  # it would only be stopped, or the verdict is settled
            started = time.perf_counter()
            try:
                fit = attempt(self.estimator, self.X, self.y, self.penalties, **self.knobs | knobs)
            except Stopped:
                if not self.fits:
                    raise
                break
            pace = (time.perf_counter() - started) / knobs.get("steps", 1)
            self.fits.append(fit)
            if fit.error <= self._enough(fit):
                return fit
            if self._settled() or self._diverges() or self._scales_with_rate() or self._stalled(2 * NOISY):
                break
        return self._judge()

    def _enough(self, fit: Fit) -> float:
        if not REACHED < fit.error <= NOISY:
            return REACHED
        if fit.objective.l1 and self.penalty_on:
            return NOISY / 2
        if not is_stochastic(self.estimator):
            return REACHED
        return 2 * NEAR if fit.objective.penalised and not self.penalty_on else NOISY

    def _long_runs(self) -> list[Fit]:
        return [fit for fit in self.fits if fit.steps > STEPS[0]]

    def _settled(self) -> bool:
        """The last two runs ended at the same place: at different rates, if there is a rate."""
        last = [fit.model for fit in self.fits[-2:] if fit.model]
        if len(last) < 2 or last[0].knobs.get("rate", 0) == last[1].knobs.get("rate"):
            return False
        apart = np.abs(last[0].theta - last[1].theta).max() / np.abs(last[0].theta).max()
        return bool(apart <= max(3e-4 * min(self.fits[-1].error, 1), 1e-4 * is_single(self.estimator)))

    def _diverges(self) -> bool:
        """The two longest runs end with a higher loss than θ = 0 has, and the longer one highest."""
        losses = [fit.loss for fit in self._long_runs()[-2:]]
        return len(losses) == 2 and 1 < losses[0] <= losses[1] and not self._settled()

    def _scales_with_rate(self) -> bool:
        """Hundreds of steps at two rates went far, yet ended in proportion to the rates."""
        models = [fit.model for fit in self.fits[:2] if fit.model and fit.steps == STEPS[0]]
        if len(models) < 2 or not self.has_rate:
            return False
        first, second = (model.theta / model.knobs["rate"] for model in models)
        return bool(np.allclose(first, second, rtol=1e-5) and abs(self.fits[0].error - 1) > NOISY)

    def _stalled(self, beyond: float) -> bool:
        """Three long runs, or two that ended far off, have come no nearer than this."""
        errors = [fit.error for fit in self._long_runs()[-3:]]
        enough = len(errors) == 3 or (len(errors) == 2 and min(errors) > FAR and not self.penalty_on)
        # Beyond θ = 0 its rate is being lowered, so a slow gain will not last.
        gain = 0.8 if enough and min(errors) > 1 and self.has_rate and not self.multiple else 0.97
        return enough and min(errors) > beyond and errors[-1] > gain * errors[-2]

    def _judge(self) -> Fit:
        best, settled = min(self.fits, key=lambda fit: fit.error), self._settled()
        condemned = self._diverges() or self._scales_with_rate()
        if best.error <= NEAR and not (condemned or (settled and self.has_rate and self.has_steps)):
            return best
        # A stopping rule of its own ends descent near the optimum, at a point that varies with the rate.
        halted = self.multiple and not settled and self.fits[-1].error <= NOISY
        early = best.model and not (self.penalty_on or condemned) and (halted or self._on_path(best.model))
        could_go_on = self.has_steps and (self.has_rate or (settled and "tolerance" in self.estimator.knobs))
        if early and not (best.error > FAR and could_go_on):
            return replace(best, objective=replace(best.objective, l1=0.0, l2=0.0))
        if (
            not self.has_rate and best.loss > 1e3 and len(self.X) > 12
        ):  # its own rate may be too large for this set
            X, y = probe(self.estimator.family, 12, self.estimator.shape.features(2), 0, self.classes)
            return Trial(self.estimator, X / 2, y, self.penalty, hidden=False).run()
        last = next((fit for fit in self.fits[::-1] if fit.model), None)
        if last is None:
            assert best.problem
            raise best.problem
        if self.estimator.family is LOGISTIC and last.model and last.model.theta.ndim == 1:
            weight = objectives.class_weight(LOGISTIC, last.model.theta, self.X, self.y)
            if weight:
                raise OtherObjective(
                    f"it gives class 1 a weight of {weight:.3g}; check it with equal weights"
                )
        if self.estimator.holds_out and best.error < FAR:
            raise Undecided("it seems to hold rows out for validation; turn that off with --set")
        unconfirmed = self.estimator.rescales and not set(self.estimator.queries) - {"label"}
        if (
            unconfirmed
            and not self.penalty_on
            and last.loss < (30 if self.estimator.family is LOGISTIC else 1e3)
        ):
            raise Undecided("it seems to scale its data in a way of its own; a predict method would show how")
        if condemned or (not early and self._is_wrong(best, settled)):
            raise self._violation(last)
        remedy = "a constant rate and a step count to set, or a longer --timeout, would decide it"
        raise Undecided(f"it ends {best.error:.1%} from the optimum without settling; {remedy}")

    def _is_wrong(self, best: Fit, settled: bool) -> bool:
        if settled or not np.isfinite(best.error) or (best.error > 1 and self.has_rate and self.has_steps):
            return True
        if not (self.has_rate or self.has_steps):  # this fit is all that its user will get
            again = attempt(self.estimator, self.X, self.y, self.penalties, seed=1, **self.knobs)
            repeatable = abs(again.error - best.error) <= 1e-6
            return repeatable and (best.error > FAR or not is_stochastic(self.estimator))
        if best.error > 1 and best.loss > 10:  # a random start alone is not this far off
            return True
        if self.estimator.family is LINEAR and not self.has_rate and self._stalled(FAR):
            return best.loss < 1  # at too large a rate of its own, it would have diverged
        if not (self.has_rate and self.has_steps and self._stalled(NOISY)):
            return False
        errors = [fit.error for fit in self._long_runs()[-3:]]
        return best.error > FAR or max(errors) < 1.1 * min(errors)

    def _on_path(self, model: Model) -> bool:
        """Whether plain descent passes this way. A fit that ignores the units of X has rescaled it."""
        estimator, X, y = self.estimator, self.X, self.y
        if model.theta.ndim > 1:
            return False
        scores = with_ones(X) @ model.theta
        try:
            halved = with_ones(X / 2) @ estimator.fit(X / 2, y, **model.knobs).theta
        except Raised:
            return False
        raw = np.abs(halved - scores).max() > 1e-4 * np.abs(scores).max()
        distance = descent.distance_from_paths(estimator.family, model.theta, X, y, raw)
        return distance <= (0.15 if is_stochastic(estimator) else 0.05)

    def _violation(self, fit: Fit) -> Violation:
        assert fit.model
        fit.model.show()
        theta, design = fit.model.theta, with_ones(self.X)
        details: dict[str, Any] = {"X": self.X, "y": self.y} | (
            {"penalty": self.penalty} if self.penalty_on else {}
        )
        what = "it diverges" if fit.loss > 1 else "it ends away from the optimum"
        if theta.ndim > 1:
            gradient = SOFTMAX.gradient(theta, design, self.y)
            return Violation(f"{what}: the loss's gradient there", gradient, np.zeros(theta.shape), **details)
        unexplained = (
            "; no positive penalty explains it, and expected is the optimum with none" * self.penalty_on
        )
        optimum = descent.optimum(self.estimator.family, design, self.y)
        return Violation(f"{what} (intercept first){unexplained}", theta, optimum, **details)
