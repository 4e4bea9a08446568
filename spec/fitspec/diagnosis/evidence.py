"""What a target answers on the counterexample and on fresh inputs, and whether a mistake answers the same."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

import numpy as np

from fitspec.errors import Raised, Undecided
from fitspec.faults.textbook import Book, Twist
from fitspec.oracles.conventions import Convention
from fitspec.oracles.families import Array, Family
from fitspec.strategies import Case

Answer = Array | str  # numbers, or the name of an exception
Reading = Callable[[Book, Case], Array]

SINGLE, DOUBLE = 2e-5, 1e-12  # rounding, relative to the largest number in an answer
UNEXPLAINED = 1e-3  # the share of the target's error that a mistake may leave unexplained
FEWEST, MOST = 16, 160  # fresh inputs
WITNESSES = 2  # of them, on which the mistake has to show
_BREAKDOWNS = ("OverflowError", "ZeroDivisionError", "FloatingPointError", "LinAlgError", "math domain error")


def answer(compute: Callable[..., Array], *arguments: object) -> Answer:
    try:
        return np.atleast_1d(np.asarray(compute(*arguments), dtype=float).squeeze())
    except Undecided:
        raise
    except Exception as error:
        text = str(error) if isinstance(error, Raised) else type(error).__name__
        # Where NumPy gives NaN, plain Python raises.
        return np.array(np.nan) if any(word in text for word in _BREAKDOWNS) else re.split(r"\W", text)[0]


def agree(got: Answer, other: Answer, rounding: float, slack: float = 0.0) -> bool:
    if isinstance(got, str) or isinstance(other, str):
        return isinstance(got, str) and isinstance(other, str) and got == other
    if not got.ndim or not other.ndim:
        return not np.isfinite(got).all() and not np.isfinite(other).all()
    if got.shape != other.shape or np.any(np.isfinite(got) != np.isfinite(other)):
        return False
    return distance(got, other) <= rounding * max(distance(got, 0 * got), 0.01) + slack


def distance(got: Answer, other: Answer) -> float:
    """The largest finite difference, if they can be compared."""
    if isinstance(got, str) or isinstance(other, str) or got.shape != other.shape:
        return 0.0
    gaps = np.abs(got - other)
    return float(gaps[np.isfinite(gaps)].max(initial=0))


@dataclass
class Evidence:
    family: Family
    ask: Callable[[Case], Array]  # the target
    readings: Sequence[Reading]  # how a book answers the same question; several, if that is not known
    conventions: Sequence[Convention]  # those that the target may follow, the likeliest first
    subject: str | None = None  # what the answers are, if a pattern in them would mean something to a reader
    settled: bool = False  # it has to follow the first convention
    decisive: bool = True  # correct code would answer as a book does
    parts: frozenset[str] | None = None  # the only ones that bear on the question
    rounding: float = SINGLE
    trials: list[tuple[Case, Answer]] = field(default_factory=list)  # the counterexample is last
    unasked: Iterator[Case] = field(default_factory=lambda: iter(()))

    def imitate(self, case: Case, *twists: Twist) -> Answer:
        """The answer in the likeliest reading and convention."""
        return answer(self.readings[0], Book(self.family, self.conventions[0], twists), case)

    def gather(self, counterexample: Case, fresh: Iterable[Case], precise: bool = False) -> "Evidence | None":
        """Asks the target, unless its answer on the counterexample does not show the failure."""
        got = answer(self.ask, counterexample)
        if precise and agree(got, self.imitate(counterexample), SINGLE):
            self.rounding = DOUBLE
        wrong, self.unasked = 0, iter(fresh)
        for case in islice(self.unasked, MOST):
            self.trials.append((case, answer(self.ask, case)))
            wrong += not agree(self.trials[-1][1], self.imitate(case), self.rounding)
            if len(self.trials) >= FEWEST and wrong > WITNESSES:
                break
        self.trials.append((counterexample, got))
        shown = not any(
            all(
                agree(got, answer(reading, Book(self.family, c), case), self.rounding)
                for case, got in self.trials
            )
            for reading, c in product(self.readings, self.conventions)
        )
        return self if shown else None

    def ask_more(self) -> None:
        self.trials[-1:-1] = [(case, answer(self.ask, case)) for case in islice(self.unasked, MOST)]

    def reproduced_by(self, twists: Sequence[Twist], conventions: Sequence[Convention] | None = None) -> bool:
        """Whether a book with these twists gives every answer, and one without them does not."""
        return any(
            self._reproduced(reading, Book(self.family, convention, tuple(twists)))
            for reading, convention in product(
                self.readings, self.conventions if conventions is None else conventions
            )
        )

    def _reproduced(self, reading: Reading, book: Book) -> bool:
        shows = []
        for case, got in self.trials:
            imitation = answer(reading, book, case)
            if not agree(got, imitation, self.rounding + UNEXPLAINED):
                return False
            right = answer(reading, Book(self.family, book.convention), case)
            if not agree(got, imitation, self.rounding, UNEXPLAINED * distance(got, right)):
                return False
            shows.append(not agree(got, right, self.rounding))
        computes = any(not isinstance(got, str) and np.isfinite(got).all() for _, got in self.trials)
        # The counterexample may be wrong only by the convention that the target was judged by.
        case, got = self.trials[-1]
        failed = shows[-1] or (self.decisive and not agree(got, self.imitate(case), self.rounding))
        return computes and failed and sum(shows[:-1]) >= WITNESSES


def resized(case: Case, names: Iterable[str], size: int, axis: int = 0) -> Case:
    """The case with some of its arrays cut short or repeated."""
    arrays = {name: case[name] for name in names if name in case}
    return case | {name: np.take(array, range(size), axis, mode="wrap") for name, array in arrays.items()}


ROWS = ("X", "y", "z", "Z", "y_true", "y_pred")
