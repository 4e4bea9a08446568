"""Anything that fits a model, as the clauses see it: a class, a descent function or a closed form."""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from fitspec.errors import Raised, TooFewRows, Undecided
from fitspec.oracles.families import LINEAR, Array, Family, with_ones
from fitspec.strategies import problems
from fitspec.targets import frames
from fitspec.targets.bound import Bound, Call, numbers

FEW_STEPS = 10
ENOUGH_ROWS = 48
SMALL = 1000  # numbers in X
Scaling = Callable[[Array], tuple[Array, Array]]  # what code subtracts from each column, and divides it by


@dataclass(frozen=True)
class Coefficients:
    """Where a fitted model keeps its parameters."""

    expressions: tuple[str, ...]
    names: tuple[str, ...]  # what the target calls each
    read: Callable[[list[Array], Array], Array]  # of their values and X; intercept first, a column a class
    has_intercept: bool
    scaling: Scaling | None = None  # it holds them for columns that it has scaled itself
    trusted: bool = True  # False if the model may hold them in coordinates that are not understood

    @property
    def rescaled(self) -> bool:
        return self.scaling is not None


@dataclass(frozen=True)
class Query:
    """How to ask a fitted model about the rows in `X_new`."""

    code: str
    read: Callable[[Array, int], Array]  # of the answer and the number of rows


@dataclass(frozen=True)
class History:
    """Where a fitted model keeps the losses that it reports."""

    expression: str
    vague: bool  # its name would suit another measure of progress too
    local: bool = False  # it is a variable of the trainer's own, which it only prints or plots
    stale: bool = False  # it may be from long before the last step


@dataclass(frozen=True)
class Scorer:
    """A fitted model's method that scores it on `X_new` and `y`, or on the data that it was fitted to."""

    name: str
    measure: str | None  # the operation that its name promises
    codes: tuple[str, ...]  # the ways to call it
    takes_data: bool
    rounds: bool


@dataclass(eq=False, kw_only=True)
class Estimator(Bound):
    family: Family
    source: Callable[[frozenset[str]], str]  # the code of a fit that sets these knobs
    knobs: Mapping[str, Any]  # the defaults of those it has: "rate", "steps", "penalty", "batch", …
    coefficients: Coefficients | None = None
    queries: Mapping[str, Query] = field(default_factory=dict)  # "value", "label", "probability", "logit"
    history: History | None = None
    scorers: tuple[Scorer, ...] = ()
    unanswered: str | None = None  # why its `predict` could not be used
    one_vs_rest: bool = False  # with two classes, each of its two columns is a model of its own
    fewest_steps: int = 1
    inverse_penalty: bool = False
    penalty_is_off: bool = False  # by default, whatever its strength
    penalty_is_plain: bool = False  # its name means nothing else, and no other setting could switch it off
    penalty_is_decay: bool = False  # by its name, it may be the share of each weight that a step takes off
    rate_is_plain: bool = False  # its name means nothing else
    optional_intercept: bool = False
    exposes: frozenset[str] = frozenset()  # the names of a fitted model's attributes
    holds_out: bool = False  # its code speaks of setting rows aside for validation
    rescales: bool = False  # its code speaks of scaling
    multiclass: bool = False  # its name promises more than two classes
    is_class: bool = True
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)  # for findings that several clauses use
    results: dict[Any, Any] = field(default_factory=dict, repr=False)  # the parameters of small fits, by call
    current: "Model | None" = field(default=None, repr=False)

    @property
    def label(self) -> str:
        if self.is_class:
            return self.operation
        closed = self.family is LINEAR and not {"rate", "steps"} & set(self.knobs)
        return "least_squares" if closed else f"{self.family.name}_descent"

    @property
    def all_code(self) -> str:
        asked = [query.code for query in self.queries.values()]
        return "\n".join([self.code, *asked, *(scorer.codes[0] for scorer in self.scorers)])

    def forget(self) -> None:
        self.last = self.current = None

    def probe(self, classes: int = 2) -> tuple[Array, Array]:
        """The data on which its habits are studied."""
        return problems.probe(self.family, 48, self.shape.features(6), 0, classes)

    def gentle(self, X: Array) -> dict[str, Any]:
        """The knobs of a short, stable fit."""
        return gentle(self.family, X, max(FEW_STEPS, self.fewest_steps))

    def fit(self, X: Array, y: Array, **knobs: Any) -> "Model":
        """Knobs that it does not have are ignored. `seed` is for the global random generators."""
        chosen = {name: value for name, value in knobs.items() if name in self.knobs}
        code = self.source(frozenset([*chosen, *["penalised"] * bool(knobs.get("penalty"))]))
        try:
            return Model(self, X, y, code, chosen, knobs.get("seed", 0))
        except Raised as error:
            if "steps" in self.knobs and len(X) < ENOUGH_ROWS and self._runs_on_more(X, y, code, chosen):
                raise TooFewRows(f"it needs more than {len(X)} rows: {error}") from None
            raise

    def _runs_on_more(self, X: Array, y: Array, code: str, knobs: Mapping[str, Any]) -> bool:
        """A batch of fixed size may not fit. The count is prime, so that a crash on the remainder stays."""
        failed, rows = self.last, np.arange(101) % len(X)
        try:
            Model(self, X[rows], y[rows], code, knobs, 0)
        except Raised:
            return False
        finally:
            self.last = failed
        return True


def gentle(family: Family, X: Array, steps: int = 100) -> dict[str, Any]:
    """Knobs at which descent is stable under every convention."""
    return {"rate": 1 / (2 * len(X) * family.smoothness(with_ones(X))), "steps": steps, "batch": len(X)}


class Model:
    """One fit. The target holds only its latest model, so an earlier one is fitted again when it is asked."""

    def __init__(
        self, estimator: Estimator, X: Array, y: Array, code: str, knobs: Mapping[str, Any], seed: int
    ) -> None:
        self.estimator, self.X, self.y, self.knobs, self.seed = estimator, X, y, knobs, seed
        inverse = estimator.inverse_penalty and "penalty" in knobs
        inverted = {"penalty": 1 / max(knobs["penalty"], 1e-12)} if inverse else {}
        kept = [*(estimator.coefficients.expressions if estimator.coefficients else ())]
        self.call = Call(code, {"X": X, "y": y, **knobs} | inverted)
        self._code = f"{self.call.code}\nresult = [{', '.join(kept)}]"
        key = X.size <= SMALL and (self._code, seed, pickle.dumps(self.call.variables))
        if key and key in estimator.results:
            self._values = estimator.results[key]
            self.show()
        else:
            self.refitted()
            if key:
                estimator.results[key] = self._values

    def refitted(self) -> "Model":
        """Code with a generator of its own gives another result each time, so nothing derived is kept."""
        for name in ("coefficients", "estimate"):
            vars(self).pop(name, None)
        self.estimator.current = None
        self._values = self.estimator.run(self._code, self.call.variables, self.seed)
        self.estimator.current = self
        return self

    def held(self) -> "Model":
        """Itself, made the model that the target holds."""
        return self if self.estimator.current is self else self.refitted()

    def evaluate(self, code: str, **variables: Any) -> Any:
        """Run code beside the fitted model."""
        estimator = self.held().estimator
        try:
            return estimator.run(code, variables, self.seed)
        finally:
            estimator.last = Call(f"{self.call.code}\n{code}", {**self.call.variables, **variables})

    def ask(self, kind: str, X: Array) -> Array:
        query = self.estimator.queries[kind]
        return query.read(numbers(self.evaluate(query.code, X_new=X)), len(X))

    def recorded(self) -> Any:
        """Whatever it keeps as its losses."""
        history = self.estimator.history
        if history and history.local:
            return self.evaluate(
                f"{frames.watching(self.call.code)}\nresult = {history.expression}", **self.call.variables
            )
        return history and self.evaluate(f"result = {history.expression}")

    def show(self) -> None:
        """Make this fit the call that a report repeats."""
        self.estimator.last = Call(self._code, self.call.variables)

    @cached_property
    def coefficients(self) -> Array | None:
        """The parameters that it exposes, in the units of X."""
        return self.two_class(self.table) if self.estimator.coefficients else None

    @property
    def table(self) -> Array:
        """The same with a column for each class, as it holds them."""
        assert self.estimator.coefficients
        return self.estimator.coefficients.read([numbers(value) for value in self._values], self.X)

    def two_class(self, table: Array) -> Array:
        """A vector where one score a row says everything; the table itself for three classes or more."""
        if table.shape[1] == 2:
            return table[:, 1] if self.estimator.one_vs_rest else table[:, 1] - table[:, 0]
        return table[:, 0] if table.shape[1] == 1 else table

    def scores(self, X: Array) -> Array | None:
        """Xθ, as far as its answers reveal it."""
        queries = self.estimator.queries
        for kind in ("value", "logit"):
            if kind in queries:
                return self.two_class(self.ask(kind, X))
        if "probability" not in queries:
            return None
        p = self.ask("probability", X).astype(float)
        if p.shape[1] == 1 or np.abs(p.sum(axis=1) - 1).max() > 1e-3:  # each column against the rest
            return self.two_class(np.log(p) - np.log1p(-p))
        logs = np.log(p)
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs - logs.mean(axis=1, keepdims=True)

    @property
    def theta(self) -> Array:
        """The parameters, intercept first, if they are known well enough to judge them."""
        where = self.estimator.coefficients
        if where and not where.trusted and set(self.estimator.queries) == {"label"}:
            raise Undecided("its coefficients seem to be for rescaled data; a predict_proba would settle it")
        return self.estimate

    @cached_property
    def estimate(self) -> Array:
        """The parameters that it exposes or, failing that, those that its answers imply."""
        where = self.estimator.coefficients
        if where is None or not where.trusted:
            rows = self.X
            if np.linalg.matrix_rank(with_ones(rows)) <= rows.shape[1]:
                rows = np.vstack([rows[0], rows[0] + np.eye(rows.shape[1])])
            scores = self.scores(rows)
            if scores is not None:
                return np.linalg.pinv(with_ones(rows)) @ scores
        if self.coefficients is None:
            raise Raised("it exposes neither its parameters nor scores")
        return self.coefficients.astype(float)
