"""The rates and step counts that a trainer is given, each chosen in the light of the runs before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fitspec.clauses.judging import stepping
from fitspec.clauses.judging.runs import STEPS, Fit
from fitspec.clauses.judging.traits import is_stochastic
from fitspec.targets.estimator import Estimator


@dataclass(frozen=True)
class Ladder:
    """Whoever climbs it adds each run to `fits` before asking for the next knobs."""

    estimator: Estimator
    fits: list[Fit]
    m: int
    L: float  # the largest curvature of the mean loss and its penalty
    penalty_on: bool

    def __iter__(self) -> Iterator[dict[str, Any]]:
        m, L, knobs = self.m, self.L, self.estimator.knobs
        if "rate" in knobs and "steps" in knobs:
            yield from self._rates_and_steps()
        elif "steps" in knobs:
            yield from ({"steps": steps} for steps in STEPS[1:])
        elif "rate" in knobs:
            yield from [{}] * (knobs["rate"] is not None)
            for rate in (1 / (2 * m * L), 1 / (4 * m * L), 1 / (8 * L), 1 / (2 * L)):
                if len(self.fits) < 3 or self.fits[-1].error <= 1:
                    yield {"rate": rate}
        else:
            yield from [{}, *[{"tolerance": 1e-10}] * ("tolerance" in knobs)]

    def _rates_and_steps(self) -> Iterator[dict[str, Any]]:
        m, L, multiple = self.m, self.L, stepping.multiple(self.estimator, self.m)
        rates = [1.5 / (multiple * L)] if multiple else [0.8 / L, 0.8 / L / 8, 1 / (2 * m * L)]
        yield from ({"rate": rate, "steps": STEPS[0]} for rate in rates)
        if multiple and self.fits[0].model is None:  # a guard against a rising loss may trip on rounding
            yield from ({"rate": rates[0], "steps": STEPS[0] // share} for share in (2, 4, 8))
            rates *= 4
        if stepping.decays(self.estimator):
            yield from self._larger_rates(rates[0])
            return
        # A run that has hardly begun looks like the optimum under a large penalty, so there the loss decides.
        nearest = min(self.fits, key=lambda fit: fit.error)
        nearest = min(self.fits, key=lambda fit: fit.loss) if nearest.objective.penalised else nearest
        errors = [1.0, nearest.error]
        rate = min(rate for rate, fit in zip(rates, self.fits, strict=True) if fit.error == nearest.error)
        for steps in STEPS[1:]:
            stochastic, stable = is_stochastic(self.estimator), errors[-1] <= 1
            if stochastic or not errors[-1] < errors[-2] / 1.5:  # it is not closing in, so try another rate
                noisy = stochastic or self.penalty_on  # steps along an L1 penalty circle zero
                back = multiple and stable and rate < rates[0] and not noisy
                gently = (stable or multiple) and (stochastic or not self.penalty_on)
                rate *= 2 if back else 1 / 2 if gently else 1 / 4
            yield {"rate": rate, "steps": steps}
            errors.append(self.fits[-1].error)

    def _larger_rates(self, rate: float) -> Iterator[dict[str, Any]]:
        """Where the rate decays, more steps add little. What counts is how large it starts."""
        nearest = self.fits[0]
        for _ in range(6):
            yield {"rate": 3 * rate, "steps": STEPS[0]}
            if not self.fits[-1].loss < nearest.loss:
                break
            rate, nearest = 3 * rate, self.fits[-1]
        yield from (
            {"rate": rate * share, "steps": steps}
            for share, steps in zip((1, 0.8, 0.6, 0.5), STEPS[1:], strict=True)
        )
