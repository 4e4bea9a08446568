"""Watches a cross-validation loop, to see which rows it trains on in each fold."""

from collections.abc import Callable, Collection
from types import FrameType
from typing import Any

import numpy as np

from fitspec.targets.frames import profiled


def training_rows(loop: Callable[[], Any], X: Any, trainers: Collection[str]) -> list[list[int]]:
    """For each distinct set of X's rows that a function of one of these names is given, their positions."""
    found: list[list[int]] = []
    inside: list[FrameType] = []

    def watch(frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and frame in inside:
            inside.clear()
        elif event == "call" and not inside and frame.f_code.co_name in trainers:
            inside.append(frame)
            rows = next(filter(None, (_positions(given, X) for given in frame.f_locals.values())), [])
            if rows not in found:
                found.append(rows)

    with profiled(watch):
        loop()
    return found


def _positions(given: Any, X: Any) -> list[int]:
    """Each row of X is known by its first entry."""
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        return []
    return [row for row, mark in enumerate(X[:, 0]) for _ in range(np.count_nonzero(values == mark))]
