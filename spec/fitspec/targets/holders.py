"""Holders in which some code expects its arguments."""

from importlib import import_module
from typing import Any

import numpy as np


class Bunch(dict[str, Any]):
    """A dictionary whose entries can be read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def in_pandas(values: Any) -> Any:
    pandas = import_module("pandas")
    return pandas.DataFrame(values) if np.ndim(values) > 1 else pandas.Series(values)


def in_sparse(values: Any) -> Any:
    return import_module("scipy.sparse").csr_matrix(values) if np.ndim(values) > 1 else values
