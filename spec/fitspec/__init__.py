"""An executable specification of linear, polynomial and logistic regression."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fitspec.targets.loading import load

__all__ = ["load"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'fitspec' has no attribute {name!r}")
    from fitspec.targets import loading

    return getattr(loading, name)
