"""Report files: refused before the run if they cannot be written safely, and never left half written."""

import importlib
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fitspec.errors import Misuse
from fitspec.results import Report

_SOURCES = (".py", ".ipynb")


def verify(outputs: Mapping[str, Path], inputs: Iterable[str]) -> None:
    """Raise `Misuse` unless each format's file can be written without harm to the `inputs` or the others."""
    taken = {os.path.realpath(name): "is being checked" for name in inputs}
    for format, path in outputs.items():
        real = Path(os.path.realpath(path))
        problem = taken.get(str(real))
        if problem is None and real.suffix in _SOURCES:
            problem = "has the name of source code"
        if problem is None and real.exists() and not (real.is_file() and os.access(real, os.W_OK)):
            problem = "is not a file that can be written"
        if problem:
            raise Misuse(f"--{format} {path}: it {problem}; choose another name")
        try:
            tempfile.TemporaryFile(dir=real.parent).close()
        except OSError as error:
            raise Misuse(f"--{format} {path}: cannot write in {real.parent}: {error.strerror}") from None
        taken[str(real)] = f"is also given to --{format}"


def write(format: str, path: Path, reports: Sequence[Report]) -> None:
    text = importlib.import_module(f"fitspec.reports.{format}").render(reports)
    real = Path(os.path.realpath(path))
    with tempfile.TemporaryDirectory(dir=real.parent, prefix=".fitspec-") as folder:
        draft = Path(folder, "report")
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
        draft.replace(real)
