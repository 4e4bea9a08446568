"""Known mistakes, executable. Each chapter's file states its own; importing this package registers them all."""

from fitspec.faults import (  # noqa: F401
    fits,
    least_squares,
    linear,
    logistic,
    metrics,
    penalties,
    polynomial,
    softmax,
    validation,
)
from fitspec.faults.registry import FAULTS, Fault

__all__ = ["FAULTS", "Fault"]
