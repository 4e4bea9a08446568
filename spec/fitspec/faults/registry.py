"""A fault: one part of an operation replaced, by a function whose docstring is the cause and the fix."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, Literal, TypeVar

from fitspec.faults import building
from fitspec.faults.textbook import Twist

Mistake = TypeVar("Mistake", bound=Callable[..., Any])
# The conventions that it can be recognised on top of. A wrong divisor on top of a sum, or a wrong factor on
# top of another factor, would be a different mistake.
Atop = Literal["any", "means", "none"]

LOSSES = ("linear_loss", "logistic_loss", "softmax_loss")
GRADIENTS = ("linear_gradient", "logistic_gradient", "softmax_gradient")
DESCENTS = ("linear_descent", "logistic_descent")
TRAINERS = ("LinearRegression", "LogisticRegression")


@dataclass(frozen=True)
class Fault:
    name: str  # shared by the records of one mistake in several operations
    operation: str
    cause: str
    fix: str
    forms: tuple[Twist, ...]  # the ways in which people write it, the commonest first
    atop: Atop

    def build(self) -> Any:
        """The faulty function or class, under the operation's name."""
        return building.build(self.operation, self.forms[0])


FAULTS: list[Fault] = []


def fault(
    part: str, *operations: str, atop: Atop = "any", **forms: Iterable[Any]
) -> Callable[[Mistake], Mistake]:
    """Registers a replacement for a part of the `Book`. Each keyword lists values for that argument."""

    def decorate(mistake: Mistake) -> Mistake:
        name = mistake.__name__.replace("_", "-")
        cause, fix = (" ".join(text.split()) for text in (inspect.getdoc(mistake) or "").split("\n\n"))
        choices = (dict(zip(forms, values, strict=True)) for values in product(*forms.values()))
        twists = tuple((part, partial(mistake, **choice)) for choice in choices)
        FAULTS.extend(Fault(name, operation, cause, fix, twists, atop) for operation in operations)
        return mistake

    return decorate
