"""Known mistakes, executable. Each topic's file states its own; importing this registers them all."""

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
