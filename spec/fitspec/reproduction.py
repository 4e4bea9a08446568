"""Turns the call that showed a failure into plain data and a few lines of Python."""

import re
from typing import Any

import numpy as np

from fitspec.targets.bound import Call

MOST_NUMBERS = 5000


def plain(value: Any) -> Any:
    """Lists, dictionaries, numbers and text."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if isinstance(value, int | float | str | None) else repr(value)


def _literal(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return repr(plain(value))
    usual = value.dtype in (np.dtype(float), np.dtype(int))
    return f"np.array({value.tolist()}{'' if usual else f', dtype=np.{value.dtype}'})"


def snippet(call: Call | None) -> str:
    """The code that really ran, with its inputs written out. It expects `np` and `target`."""
    if call is None or sum(np.size(value) for value in call.variables.values()) > MOST_NUMBERS:
        return ""
    used = {name: value for name, value in call.variables.items() if re.search(rf"\b{name}\b", call.code)}
    return "\n".join(
        [*(f"{name} = {_literal(value)}" for name, value in used.items()), call.code, "print(result)"]
    )
