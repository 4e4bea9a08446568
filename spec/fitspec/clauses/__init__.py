"""What must hold. Each chapter's file states its clauses; importing this package registers them all."""

from fitspec.clauses import (  # noqa: F401
    fits,
    least_squares,
    linear,
    logistic,
    metrics,
    mnist,
    multiclass,
    nist,
    polynomial,
    repetition,
    softmax,
    validation,
)
from fitspec.clauses.registry import CLAUSES, Clause, Violation, select

__all__ = ["CLAUSES", "Clause", "Violation", "select"]
