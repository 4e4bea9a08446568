"""Finds a fitted model's parameters among the arrays that it returns or keeps."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from fitspec.errors import Raised
from fitspec.oracles.families import LINEAR, Array, with_ones
from fitspec.targets.binding import vocabulary
from fitspec.targets.binding.pieces import Piece, as_table
from fitspec.targets.binding.survey import Survey
from fitspec.targets.estimator import Coefficients, Scaling
from fitspec.targets.plain import Opaque

BORNE_OUT = 0.995  # the share of rows on which its answers must agree with a reading
_SCALINGS: list[Scaling] = [
    lambda X: (X.mean(axis=0), X.std(axis=0)),
    lambda X: (X.mean(axis=0), X.std(axis=0, ddof=1)),
    lambda X: (X.min(axis=0), np.ptp(X, axis=0)),
    lambda X: (X.mean(axis=0), np.ptp(X, axis=0)),
    lambda X: (X.mean(axis=0), 1 + 0 * X[0]),
    lambda X: (0 * X[0], np.abs(X).max(axis=0)),
    lambda X: (X.mean() + 0 * X[0], X.std() + 0 * X[0]),
    lambda X: (X.min() + 0 * X[0], np.ptp(X) + 0 * X[0]),
]


class _Option(NamedTuple):
    parts: tuple[Piece, ...]  # a separate intercept comes first
    joined: str | None  # where the intercept is among the weights: "first" or "last"
    named: bool  # the names suit these roles


def readings(survey: Survey) -> list[Coefficients]:
    """The reading that its answers bear out or, failing that, those that its names suggest."""
    options, answers, n = list(_options(survey)), survey.interview.answers, survey.X.shape[1]
    habitual = {"coef_", "intercept_"} <= set(survey.state) and set(answers) != {"label"}
    scalings = [] if habitual else _likely_scalings(survey)
    every = [_reading(option, scaling, n) for scaling, option in product([None, *scalings], options)]
    shares = [_agreement(survey, table(survey, reading)) for reading in every]
    if max(shares, default=0) > BORNE_OUT:
        # A tiny setting changes no answer when it is taken for the intercept, so names break a tie.
        return [every[max(range(len(every)), key=lambda i: (shares[i], options[i % len(options)].named))]]
    # A softmax may be written in terms of −XW, and the column of ones may hold −1.
    mirrored = [_negated(reading, slice(None)) for reading in every if table(survey, reading).shape[1] == 2]
    mirrored += [
        _negated(reading, slice(1)) for reading in every if reading.has_intercept and not reading.rescaled
    ]
    return [reading for reading in mirrored if _agreement(survey, table(survey, reading)) > BORNE_OUT][:1] + [
        replace(_reading(option, scaling, n), trusted=not (scalings and answers))
        for scaling, option in product([None, *([] if answers else scalings[:4])], options)
        if option.named
    ]


def _negated(reading: Coefficients, rows: slice) -> Coefficients:
    def read(values: list[Array], X: Array) -> Array:
        theta = reading.read(values, X).copy()
        theta[rows] *= -1
        return theta

    return replace(reading, read=read)


def is_refuted(survey: Survey, reading: Coefficients) -> bool:
    """Whether its answers disagree with attributes that its users were never meant to read."""
    public = any(text.startswith("fitted") or text.endswith("coef_") for text in reading.expressions)
    return reading.trusted and not public and _agreement(survey, table(survey, reading)) <= BORNE_OUT


def table(survey: Survey, reading: Coefficients) -> Array:
    values = {piece.expression: piece.value for piece in survey.pieces}
    return reading.read([values[expression] for expression in reading.expressions], survey.X)


def loose_end(survey: Survey, reading: Coefficients) -> str | None:
    """With no answers to bear a reading out, another piece that looks like a parameter puts it in doubt."""
    used, n = [piece for piece in survey.pieces if piece.expression in reading.expressions], survey.X.shape[1]
    given = {slot.parameter.name for slot in survey.site.slots if slot.place == "constructor"}
    defaults = {slot.parameter.name: slot.parameter.default for slot in survey.site.slots}
    for piece in [] if survey.interview.answers else survey.pieces:
        if piece.name in given and not piece.value.any():  # the start that it was given
            continue
        if np.array_equal(defaults.get(piece.name, ""), piece.value):  # a setting, such as C or Adam's BETA1
            continue
        if any(_overlap(piece, other) or np.array_equal(piece.value, other.value) for other in used):
            continue
        sized = (
            piece.value.size in (1, n, n + 1)
            and piece.value.dtype.kind == "f"
            and piece.expression != "theta"
        )
        returned = piece.expression.startswith("fitted") and piece.value.size > 1
        if sized and (returned or vocabulary.roles(piece.name, ["theta", "intercept"])):
            return f"what {piece.expression} holds is not understood"
    return None


def curve(survey: Survey) -> str | None:
    """With no parameters to read, predictions that are not linear may be a polynomial's."""
    values = survey.interview.answers.get("value")
    rows = with_ones(survey.interview.rows)
    if values is None or len(values) < len(rows) or not np.isfinite(values).all():
        return None
    bends = np.abs(rows @ np.linalg.lstsq(rows, values)[0] - values).max() > 1e-3 * np.ptp(values)
    return "its predictions are not linear; if it has a degree, --set that to 1" if bends else None


def goes_against_names(reading: Coefficients | None) -> bool:
    """Whether it takes for the intercept what is named as a slope, such as `m` in `return m - step, …`."""
    first = reading.names[0].partition(" ")[0] if reading and len({*reading.names}) == 2 else ""
    return vocabulary.roles(first, ["theta", "intercept"]) == ["theta"]


def _overlap(first: Piece, second: Piece) -> bool:
    """Whether one is the other, or a part of it."""
    inner, outer = sorted((first.expression, second.expression), key=len, reverse=True)
    return f"{inner}[".startswith(f"{outer}[") or f"({outer}," in inner


def _likely_scalings(survey: Survey) -> list[Scaling]:
    """None, unless it shows a sign of scaling. Those whose divisors it has kept come first."""
    stored = [piece.value.ravel() for piece in survey.pieces if piece.value.size == survey.X.shape[1]]

    def keeps(statistic: Array) -> bool:
        return any(np.allclose(statistic, value, rtol=1e-4) for value in stored)

    kept = [scaling for scaling in _SCALINGS if keeps(scaling(survey.X)[1])]
    names = [name for name, value in survey.state.items() if isinstance(value, np.ndarray | Opaque)]
    speaks = vocabulary.mentions(names, "scaling") or vocabulary.mentions(
        survey.site.function.uses, "rescales"
    )
    return list(dict.fromkeys(kept + _SCALINGS)) if kept or speaks or keeps(survey.X.mean(axis=0)) else []


def _options(survey: Survey) -> Iterator[_Option]:
    n, ones = survey.X.shape[1], survey.layout.ones
    returned = {piece.expression for piece in survey.returned}
    settings = {slot.parameter.name for slot in survey.site.slots if slot.place != "argument"}
    learnt = [
        p
        for p in survey.pieces
        if p.name not in settings
        or p.value.size > 1
        or vocabulary.says(p.name, "parameter")
        or survey.site.is_stepped(p.name)
    ]
    learnt.sort(key=lambda piece: not vocabulary.roles(piece.name, ["theta", "intercept"]))

    def plays(piece: Piece, role: str) -> bool:
        """What is added to Xθ is the intercept, whatever its name."""
        added = (
            role == "intercept"
            and not vocabulary.is_known(piece.name)
            and role in survey.site.aliases(piece.name)
        )
        return added or vocabulary.has_role(piece.name, role)

    def named(piece: Piece, role: str) -> bool:
        anonymous = piece.expression in returned and not vocabulary.mentions(
            [piece.name], "history", "vague_history"
        )
        return (anonymous or plays(piece, role)) and piece.name not in survey.constants

    for columns in (1,) if survey.family is LINEAR else (1, 2):
        biases = [p for p in learnt if p.value.size == columns and plays(p, "intercept")]
        biases = [p for p in biases if p.name not in survey.constants]
        joined = [piece for piece in learnt if piece.value.size == (n + 1) * columns]
        if ones in ("first", "last"):  # code with an intercept of its own is not meant to be given ones
            if not any(survey.site.owner or bias.expression in returned for bias in biases):
                yield from (_Option((p,), ones, named(p, "theta")) for p in joined)
            continue
        whole = [
            p for p in joined if not (p.expression == "fitted" and len(survey.site.function.returns) == 2)
        ]
        yield from (_Option((p,), end, named(p, "theta")) for p in whole for end in ("first", "last"))
        # Of two models in one class, `sgd_bias` goes with `sgd_weights`.
        for b, w in sorted(
            permutations(learnt, 2), key=lambda pair: len({p.name.partition("_")[0] for p in pair})
        ):
            sized = (b.value.size, w.value.size) == (columns, n * columns)
            if sized and (named(b, "intercept") or not biases) and not _overlap(b, w):
                yield _Option((b, w), None, named(b, "intercept") and named(w, "theta"))
        for w in learnt:
            if w.value.size == n * columns and ones != "apart" and all(b is w for b in biases):
                yield _Option((w,), None, named(w, "theta"))


def _agreement(survey: Survey, theta: Array) -> float:
    """The share of rows on which the best-matching answer is what θ implies."""
    scores = with_ones(survey.interview.rows) @ theta
    margin = scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]
    shares = [0.0]
    for kind, answer in survey.interview.answers.items():
        if len(answer) < len(scores):
            continue
        if kind == "label":  # weaker evidence than the rest
            shares.append(np.mean(answer == (margin >= 0)) - 1e-3)
        else:
            implied = survey.family.response(margin) if kind == "probability" else scores[:, -1]
            shares.append(np.mean(np.abs(answer[:, -1] - implied) <= 1e-4 * np.ptp(implied) + 1e-6))
    return float(max(shares))


def _reading(option: _Option, scaling: Scaling | None, probed: int) -> Coefficients:
    parts, joined = option.parts, option.joined is not None
    transposed = parts[-1].value.shape[:1] != (probed + joined,)

    def read(values: list[Array], X: Array) -> Array:
        if values[-1].size % (X.shape[1] + joined) or not values[-1].size:
            raise Raised(f"it holds {values[-1].size} coefficients for {X.shape[1]} features")
        theta = as_table(values[-1], X.shape[1] + joined, transposed)
        if joined:
            theta = np.roll(theta, int(option.joined == "last"), axis=0)
        else:
            intercept = values[0].reshape(1, -1) if len(values) == 2 else 0
            theta = np.vstack([0 * theta[:1] + intercept, theta]).astype(np.result_type(theta, np.float32))
        if scaling is None:
            return theta
        shift, scale = scaling(X)
        weights = theta[1:] / scale[:, None]
        return np.vstack([theta[0] - shift @ weights, weights])

    expressions, names, *_ = zip(*parts, strict=True)
    return Coefficients(expressions, names, read, joined or len(parts) == 2, scaling)
