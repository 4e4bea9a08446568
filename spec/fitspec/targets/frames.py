"""Reads what a function only prints or plots, from its local variables."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from fitspec.targets import facts


@contextmanager
def profiled(watch: Callable[[FrameType, str, Any], None]) -> Iterator[None]:
    """`watch` is told of each call and return."""
    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        # cProfile's hook is compiled, and only its own method can put it back.
        getattr(before, "enable", lambda: sys.setprofile(before))()


def watching(code: str) -> str:
    """The code of a fit, changed so that `fitted` holds the trainer's local variables."""
    watched = re.sub(r"(?m)^( *fitted = )([\w.]+)\(", r"\1local_variables(\2)(", code)
    return f"from fitspec.targets.frames import local_variables\n{watched}"


def local_variables(function: Callable[..., Any]) -> Callable[..., dict[str, Any]]:
    """The function, made to return its local variables as they stand when it ends."""
    inner = facts.unwrap(function)

    def call(*arguments: Any, **keywords: Any) -> dict[str, Any]:
        frames = []

        def watch(frame: FrameType, event: str, value: Any) -> None:
            if inner and frame.f_code is inner.__code__:
                frames.append(frame)  # a frame that is held keeps its variables
                sys.setprofile(None)

        with profiled(watch):
            function(*arguments, **keywords)
        return dict(frames[0].f_locals) if frames else {}

    return call
