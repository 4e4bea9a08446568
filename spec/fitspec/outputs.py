"""Report files: refused before the run if they cannot be written safely, and never left half written."""

import importlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fitspec.errors import Misuse
from fitspec.results import Report
from fitspec.submissions import SOURCES


def verify(outputs: Mapping[str, Path], inputs: Iterable[str]) -> None:
    """Raise `Misuse` unless each format's file can be written without harm to the `inputs` or the others."""
    taken = {os.path.realpath(name): "is an input to this check" for name in inputs}
    for format, path in outputs.items():
        real = Path(os.path.realpath(path))
        problem = taken.get(str(real))
        if problem is None and real.suffix.lower() in SOURCES:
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


def write(outputs: Mapping[str, Path], reports: Sequence[Report]) -> None:
    """Raises `Misuse` if a file could not be written after all, once the others have been."""
    problems = []
    for format, path in outputs.items():
        try:
            _replace(path.resolve(), importlib.import_module(f"fitspec.reports.{format}").render(reports))
        except OSError as error:
            problems.append(f"--{format} {path}: {error.strerror}")
    if problems:
        raise Misuse("; ".join(problems))


def _replace(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".fitspec-") as folder:
        draft = Path(folder, "report")
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
