"""Where no catalogued mistake fits: what the numbers do show. A pattern holds on every input tried."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fitspec.diagnosis.evidence import ROWS, WITNESSES, Evidence, agree, answer, resized
from fitspec.oracles.families import Array
from fitspec.strategies import Case

SMALLEST_LIMIT = 4  # with fewer rows, many a wrong formula is right by chance
FACTORS: dict[str, Callable[[int, int], float]] = {
    "": lambda m, n: 1,
    "·m": lambda m, n: m,
    "/m": lambda m, n: 1 / m,
    "·n": lambda m, n: n,
    "/n": lambda m, n: 1 / n,
    "·m²": lambda m, n: m**2,
    "/m²": lambda m, n: 1 / m**2,
    "·√m": lambda m, n: m**0.5,
    "/√m": lambda m, n: m**-0.5,
    "·m/n": lambda m, n: m / n,
    "·n/m": lambda m, n: n / m,
    "·m/(m + 1)": lambda m, n: m / (m + 1),
    "·(m − 1)/m": lambda m, n: (m - 1) / m,
}


class Sample(NamedTuple):
    m: int
    n: int
    got: Array
    expected: Array


def describe(evidence: Evidence) -> str | None:
    if not evidence.subject:
        return None
    readings = [replace(evidence, conventions=[convention]) for convention in evidence.conventions]
    samples = [_samples(reading) for reading in readings]
    subject, measure = evidence.subject, "what the formula gives"
    if "learning_rate" in evidence.trials[-1][0]:
        subject, measure = "one step", "the rate times the mean gradient"
    if samples[0] and not any(sample.got.any() for sample in samples[0]):
        return f"On every input tried, {subject} is 0."
    if samples[0] and (factor := _factor(samples[0], evidence.rounding)):
        return f"On every input tried, {subject} is {factor} {measure}."
    components = (_component(each, evidence.rounding) for each in samples if each)
    return next(filter(None, components), None) or next(filter(None, map(_limit, readings)), None)


def _size(case: Case) -> tuple[int, int]:
    arrays = [case[name] for name in (*ROWS, "X_new") if name in case]
    return (len(arrays[0]), np.shape(arrays[0])[-1] if np.ndim(arrays[0]) == 2 else 1) if arrays else (1, 1)


def _samples(evidence: Evidence) -> list[Sample]:
    """Of descent, single steps alone. Empty unless all are finite and the counterexample is among them."""
    samples = []
    for case, got in evidence.trials:
        stepped = "learning_rate" in case
        if stepped and (case.get("steps") != 1 or "patience" in case):
            if case is evidence.trials[-1][0]:
                return []
            continue
        expected = evidence.imitate(case)
        if isinstance(got, str) or isinstance(expected, str) or got.shape != expected.shape:
            return []
        if not np.isfinite([got, expected]).all():
            return []
        start = case["theta"].reshape(got.shape) if stepped else 0
        samples.append(Sample(*_size(case), got - start, expected - start))
    return samples


def _factor(samples: list[Sample], rounding: float) -> str | None:
    telling = [s for s in samples if np.abs(s.expected).max(initial=0) > 1e-2]
    if len(telling) <= WITNESSES:
        return None
    for text, grows in FACTORS.items():
        m, n, got, expected = max(telling, key=lambda s: s.m)
        constant = np.vdot(got, expected) / np.vdot(expected, expected) / (grows(m, n) or 1)
        varies = not text or len({grows(s.m, s.n) for s in telling}) > 2
        if varies and all(agree(s.got, constant * grows(s.m, s.n) * s.expected, rounding) for s in samples):
            digits = 4 if abs(constant - 1) > 1e-3 or text else 12
            factor = f"{constant + 0:.{digits}g}{text}".removeprefix("1·")
            legend = [
                f"{letter} {what}" for letter, what in (("m", "rows"), ("n", "columns")) if letter in text
            ]
            note = f" (with {' and '.join(legend)})" if legend else ""
            return None if factor == "1" else f"{factor}{note} times"
    return None


def _component(samples: list[Sample], rounding: float) -> str | None:
    def wrong(s: Sample) -> set[int]:
        apart = np.abs(s.got - s.expected) > rounding * max(np.abs(s.got).max(initial=0), 0.01)
        return set(np.flatnonzero(apart.reshape(len(apart), -1).any(axis=1)))

    errors = [(len(s.got), wrong(s)) for s in samples]
    if not errors[-1][1] or sum(length > 2 and bool(places) for length, places in errors) <= WITNESSES:
        return None
    only = min(errors[-1][1])
    for text, place in (("the first entry", 0), ("the last entry", -1), (f"entry [{only}]", only)):
        if all(places <= {place if place >= 0 else length - 1} for length, places in errors):
            return f"On every input tried, only {text} is wrong."
    return None


def _limit(evidence: Evidence) -> str | None:
    """The size up to which it is right. A number of rows is narrowed down to the row."""

    def wrong(case: Case, m: int) -> bool:
        case = resized(case, ROWS, m)
        return not agree(answer(evidence.ask, case), evidence.imitate(case), evidence.rounding)

    sizes = np.array([_size(case) for case, _ in evidence.trials])
    right = np.array([agree(got, evidence.imitate(case), evidence.rounding) for case, got in evidence.trials])
    if min(right.sum(), (~right).sum()) <= WITNESSES:
        return None
    (low, narrow), (high, wide) = sizes[right].max(axis=0), sizes[~right].min(axis=0)
    said = "It is right on every input tried with up to {}, and wrong on every one with more."
    if SMALLEST_LIMIT <= low < high:
        cases = [evidence.trials[i][0] for i in np.argsort(-sizes[:, 0])[: WITNESSES + 1]]
        limit = low + bisect_left(range(low + 1, high), True, key=lambda m: wrong(cases[0], m))
        if all(not wrong(case, limit) and wrong(case, limit + 1) for case in cases):
            return said.format(f"{limit} rows")
    return said.format(f"{narrow} column{'s' * int(narrow > 1)}") if narrow < wide else None
