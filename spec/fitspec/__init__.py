"""An executable specification of linear, polynomial and logistic regression.

`check` gives a verdict on a target, `tests` makes pytest tests of it, and `load` gives its definitions.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fitspec.api import check, load
    from fitspec.testing import tests

__all__ = ["check", "load", "tests"]


def __getattr__(name: str) -> Any:
    """Import on first use: every command, and every target's process, imports this package."""
    if name not in __all__:
        raise AttributeError(f"module 'fitspec' has no attribute {name!r}")
    return getattr(import_module("fitspec.testing" if name == "tests" else "fitspec.api"), name)


def __dir__() -> list[str]:
    return __all__
