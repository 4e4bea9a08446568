"""Parameters on disk, in NumPy's .npy format."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Floats


def save_theta(theta: ArrayLike, path: str | os.PathLike[str]) -> None:
    """Write θ to exactly `path`. The file is written aside and then renamed, so it is never half there."""
    theta, path = check.reals("theta", theta), Path(path).resolve()
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            np.save(file, theta)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def load_theta(path: str | os.PathLike[str]) -> Floats:
    """Read θ back. Pickled objects are refused, since unpickling can run any code."""
    with open(path, "rb") as file:
        try:
            return check.reals("theta", np.lib.format.read_array(file, allow_pickle=False))
        except ValueError as error:
            raise ValueError(f"{path} is not a .npy file of numbers: {error}") from error
