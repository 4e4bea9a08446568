"""The evidence on an estimator. Its training, its answers and its reported loss are each examined alone,
so that a mistake in one does not hide a mistake in another."""

from dataclasses import replace
from itertools import product

import numpy as np

from fitspec.clauses import CLAUSES, Clause
from fitspec.clauses.judging import convergence, reported, runs, scoring, stepping, traits
from fitspec.diagnosis.evidence import Evidence, Reading
from fitspec.diagnosis.functions import MOST_NUMBERS, about_penalty, fresh_cases, signed_scalings
from fitspec.faults.textbook import Book
from fitspec.oracles.conventions import PENALTIES, Convention
from fitspec.oracles.families import LINEAR, SOFTMAX, Array, Family, with_ones
from fitspec.search import Failure
from fitspec.strategies import Case
from fitspec.strategies.problems import probe
from fitspec.targets.estimator import Estimator, Model

# The ending of a clause's id, and the kinds of answer that it looks at.
_QUESTIONS = {
    "rows-independently": ("value", "probability", "logit", "label"),
    "follow-coefficients": ("value", "logit"),
    "probabilities-follow-scores": ("probability",),
    "labels-follow-scores": ("label",),
    "its-labels": ("label",),
    "saturates": ("probability", "label"),
}
_MODEL = frozenset(["scores", "sigmoid", "softmax", "response"])
_ANSWERS = _MODEL | {"query", "predict", "label", "name_labels"}
_LOSS = _MODEL | {"divisor", "cross_entropies", "row_losses", "mean_loss"}
_TRAINING = _MODEL | {"divisor", "residual", "mean_gradient", "step", "descent"}
_PENALTY = frozenset(["penalty_gradient"])
_FORMS = [form for form in PENALTIES if form.free != -1]  # the intercept comes first here


def differ(one: Clause, other: Clause) -> bool:
    """Whether the two look at different aspects of an estimator."""
    endings = (*_QUESTIONS, "its-loss", "itself", "parabola", "shrinks-weights")
    return any(one.id.endswith(ending) != other.id.endswith(ending) for ending in endings)


def examine(
    estimator: Estimator, clause: Clause, failure: Failure, rng: np.random.Generator
) -> Evidence | None:
    if failure.call is None or np.size(failure.call.variables["X"]) > MOST_NUMBERS:
        return None
    shown, details = dict(failure.call.variables), failure.case | failure.violation.inputs
    for ending, kinds in _QUESTIONS.items():
        if clause.id.endswith(ending):
            kind = next(kind for kind in kinds if kind in estimator.queries)
            return _answers(estimator, kind, shown, np.array(details.get("X_new", shown["X_new"])), rng)
    if clause.id.endswith("its-loss"):
        return _reported_loss(estimator, shown, _strength(estimator, shown))
    if clause.id.endswith("itself"):
        return _score(estimator, failure, rng)
    if clause.id.endswith("parabola"):
        return _parabola(estimator, shown, rng)
    case = {
        "X": shown["X"],
        "y": shown["y"],
        "l2": details.get("penalty", 0.05) if about_penalty(clause) else 0.0,
    }
    if {"rate", "steps"} <= set(estimator.knobs) and not traits.is_direct(estimator):
        single_step = clause.id.endswith("along-gradient") and shown["steps"] == estimator.fewest_steps
        return _training(estimator, case, single_step)
    return _solution(estimator, clause, case, rng) if estimator.family is LINEAR else None


def _strength(estimator: Estimator, shown: Case) -> float:
    """That of the penalty in the fit that the failure showed."""
    given = shown.get("penalty", 0.0)
    return round(1 / given, 9) if given and estimator.inverse_penalty else given


def _family(estimator: Estimator, y: Array) -> Family:
    return SOFTMAX if estimator.family is not LINEAR and len(np.unique(y)) > 2 else estimator.family


def _data(estimator: Estimator, like: Array) -> list[tuple[Array, Array]]:
    """Sets with as many classes as `like`, whose numbers of rows and columns all differ."""
    classes = 3 if _family(estimator, like) is SOFTMAX else 2
    shapes = ((7, 2), (11, 4), (13, 1), (18, 3), (37, 5))
    return [probe(estimator.family, m, estimator.shape.features(n), 1, classes) for m, n in shapes]


def _again(estimator: Estimator, shown: Case, penalty: float = 0.0) -> Model:
    """The fit that the failure showed. The call holds an inverse strength as such, so it is given anew."""
    settings: Case = shown | {"penalty": penalty}
    return estimator.fit(**settings)


def _training(estimator: Estimator, failed: Case, single_step: bool) -> Evidence | None:
    """A few steps at a moderate rate, from wherever it starts."""
    family, count, l2 = _family(estimator, failed["y"]), estimator.fewest_steps, failed["l2"]
    where = estimator.coefficients
    first = 0 if (where.has_intercept if where else traits.has_intercept(estimator)) else 1

    def ask(case: Case) -> Array:
        knobs = runs.common(estimator, case["X"]) | {"penalty": l2, "steps": case["steps"] * count}
        return estimator.fit(case["X"], case["y"], **knobs, rate=case["learning_rate"] / count).theta[first:]

    def start(X: Array, y: Array, steps: int) -> Case:
        multiple = stepping.multiple(estimator, len(X)) or np.sqrt(len(X))
        case = {
            "X": X,
            "y": y,
            "steps": steps,
            "learning_rate": 0.5 / multiple / family.smoothness(with_ones(X)),
        }
        return case | {"theta": ask(case | {"learning_rate": 1e-30})}

    def reading(method: str) -> Reading:
        return lambda book, case: getattr(book, method)(
            case["theta"],
            with_ones(case["X"])[:, first:],
            case["y"],
            case["learning_rate"] / count,
            case["steps"] * count,
            l2,
        )

    return Evidence(
        family,
        ask,
        [reading(method) for method in ("descent", "sgd")[: 1 + traits.is_stochastic(estimator)]],
        [
            Convention(factor, summed, penalty=form)
            for (factor, summed), form in product(stepping.conventions(family), _FORMS if l2 else [None])
        ],
        subject="one step",
        decisive=single_step,
        parts=_PENALTY if l2 else _TRAINING,
    ).gather(
        start(failed["X"], failed["y"], 1 if single_step else 3),
        (start(X, y, steps) for X, y in _data(estimator, failed["y"]) for steps in (3, 1)),
    )


def _solution(
    estimator: Estimator, clause: Clause, failed: Case, rng: np.random.Generator
) -> Evidence | None:
    """The fitted values of a closed form."""
    ones, l2 = int(traits.has_intercept(estimator)), failed["l2"]

    def read(book: Book, case: Case) -> Array:
        design = np.insert(case["X"], 0, 1, axis=1)[:, 1 - ones :]
        return design @ book.solve(design, case["y"], l2)

    hard = [clause] * (clause.level == "SHOULD")
    designs = fresh_cases([*hard, CLAUSES["linear.fit.residual-is-orthogonal"]], estimator, rng)
    return Evidence(
        LINEAR,
        lambda case: with_ones(case["X"]) @ estimator.fit(case["X"], case["y"], penalty=l2).theta,
        [read],
        [Convention(penalty=form) for form in _FORMS if form.power == 2] if l2 else [Convention()],
        decisive=False,
        parts=_PENALTY if l2 else frozenset(["least_squares"]),
    ).gather(failed, (case | {"X": case["X"][:, ones:]} for case in designs if case))


def _parabola(estimator: Estimator, shown: Case, rng: np.random.Generator) -> Evidence | None:
    return Evidence(
        LINEAR,
        lambda case: _again(estimator, case).ask("value", case["X_new"]),
        [
            lambda book, case: book.polynomial_predict(
                book.polynomial_fit(case["X"], case["y"], 2), case["X_new"], 2
            )
        ],
        [Convention()],
        decisive=False,
        parts=frozenset(["polynomial_features", "predict"]),
    ).gather(shown, (shown | {"y": rng.normal(size=len(shown["y"]))} for _ in range(3)))


def _answers(
    estimator: Estimator, kind: str, shown: Case, rows: Array, rng: np.random.Generator
) -> Evidence | None:
    """What it says about new rows, given the parameters that it has."""
    X, y = shown["X"], shown["y"]
    other = estimator.fit(X + 1, y, **estimator.gentle(X + 1), penalty=0.0)
    model = _again(estimator, shown)

    def read(book: Book, case: Case) -> Array:
        theta, design = case["model"].estimate, with_ones(book.query(case["model"].X, case["X_new"]))
        if kind == "label":
            return book.name_labels(np.unique(y), book.label(theta, design))
        return book.scores(theta, design) if kind == "logit" else book.predict(theta, design)

    def ask(case: Case) -> Array:
        got = case["model"].ask(kind, case["X_new"])
        if kind == "probability" and got.shape[1] == 2:
            return got[:, 1]
        return case["model"].two_class(got) if kind == "logit" else got

    # Only rows near the boundary tell one threshold from another, so some batches are long.
    batches = product((model, other), (5, 700), (1, 3, np.abs(rows).max() + 1))
    fresh = ({"model": fit, "X_new": rng.normal(0, reach, (m, X.shape[1]))} for fit, m, reach in batches)
    # In labels, a missing sigmoid is a threshold on the score, and a mirrored one the least likely class.
    parts = _ANSWERS - {"sigmoid"} if kind == "label" else _ANSWERS
    evidence = Evidence(
        _family(estimator, y), ask, [read], [Convention()], f"the {kind}", settled=True, parts=parts
    )
    return evidence.gather({"model": model, "X_new": rows}, fresh)


def _score(estimator: Estimator, failure: Failure, rng: np.random.Generator) -> Evidence | None:
    """The score that it gives itself, beside the book's score of its predictions."""
    assert failure.call
    scorer = next(scorer for scorer in estimator.scorers if failure.call.code.endswith(scorer.codes))
    model, shown = convergence.trained(estimator, **failure.case), failure.violation.inputs
    sets = _data(estimator, model.y) if scorer.takes_data else []
    measure = scorer.measure or ""
    return Evidence(
        estimator.family,
        lambda case: np.array(scoring.ask(model, scorer, case["X_new"], case["y_new"])[0]),
        [lambda book, case: getattr(book, measure)(case["y_new"], scoring.predictions(model, case["X_new"]))],
        [Convention()],
        subject="the score",
        settled=True,
        parts=frozenset([measure]),
    ).gather(shown, ({"X_new": rng.normal(size=(len(y), model.X.shape[1])), "y_new": y} for _, y in sets))


def _reported_loss(estimator: Estimator, shown: Case, l2: float) -> Evidence | None:
    """The last loss in its history, which is from just after the last step or just before it."""
    forms = [None, *_FORMS] if l2 else [None]

    def fitted(case: Case) -> Case:
        fits = {"before": case | {"steps": case.get("steps", 1) - 1}, "after": case}
        return case | {when: _again(estimator, settings, l2).theta for when, settings in fits.items()}

    def reading(when: str) -> Reading:
        return lambda book, case: book.loss(case[when], with_ones(case["X"]), case["y"], l2)

    # Code that records every tenth or hundredth loss records that of the last of 201 steps.
    sets = _data(estimator, shown["y"])
    fresh = (shown | {"X": X, "y": y} | estimator.gentle(X) | {"steps": 201} for X, y in sets)
    return Evidence(
        estimator.family,
        lambda case: reported.history(_again(estimator, case, l2))[-1],
        [reading("after"), reading("before")],
        [replace(c, penalty=form) for c in signed_scalings(estimator.family) for form in forms],
        subject="the loss reported",
        decisive=False,
        parts=_LOSS,
    ).gather(fitted(shown), map(fitted, fresh))
