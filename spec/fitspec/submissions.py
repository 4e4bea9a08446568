"""What a folder stands for: a package is one target, and any other folder holds submissions."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from fitspec.errors import Misuse
from fitspec.results import Kind, Report, Result
from fitspec.settings import split

MOST_FILES = 50  # in one submission
SOURCES = (".py", ".ipynb")
_CLUTTER = ("__pycache__", "__MACOSX", "node_modules")


@dataclass(frozen=True)
class Submission:
    """What gets one verdict: usually one target, or each file in a student's folder."""

    name: str
    targets: tuple[str, ...]
    kind: Kind = "python"
    error: str | None = None  # why it has no targets

    def combine(self, reports: Sequence[Report]) -> Report:
        """One report from those on its targets."""
        if self.error:
            return Report(self.name, error=self.error)
        if self.targets == (self.name,):
            return reports[0]
        loaded = [report for report in reports if report.error is None]
        errors = [f"{os.path.basename(r.target)}: {r.error}" for r in reports if r.error is not None]
        if not loaded:
            return replace(reports[0], target=self.name, error="; ".join(errors))
        whole = replace(_merged(loaded), target=self.name)
        if not errors or split(self.name)[1]:  # only one file need define the Name that was asked for
            return whole
        if any(replace(report, missing=()).verdict == "fails" for report in loaded):
            return replace(whole, left_out=(*errors, *whole.left_out))
        return replace(whole, error="; ".join(errors))


def find(target: str) -> tuple[list[Submission], list[str]]:
    """The submissions that `target` stands for, and the files beside them that are not code."""
    folder, name = split(target)
    if not os.path.isdir(folder) or os.path.isfile(os.path.join(folder, "__init__.py")):
        return [Submission(target, (target,))], []
    found, skipped = [], []
    try:
        entries = _entries(folder)
    except OSError as error:
        raise Misuse(f"{folder}: {error.strerror}") from None
    for path in entries:
        if os.path.isdir(path):
            found.append(_student(path, name))
        elif path.lower().endswith(SOURCES):
            found.append(Submission(path + name, (path + name,)))
        else:
            skipped.append(path)
    if not found:
        raise Misuse(f"{folder} holds no .py file, notebook or folder")
    return found, skipped


def _student(folder: str, name: str) -> Submission:
    try:
        files = tuple(path + name for path in islice(_sources(folder), MOST_FILES + 1))
    except OSError as error:
        return Submission(folder + name, (), error=f"{error.filename}: {error.strerror}")
    if not files:
        return Submission(folder + name, (), error="it holds no .py file or notebook")
    if len(files) > MOST_FILES:
        return Submission(folder + name, (), error=f"it holds over {MOST_FILES} files; name those to check")
    return Submission(folder + name, files)


def _sources(folder: str) -> Iterator[str]:
    for path in _entries(folder):
        name = os.path.basename(path).lower()
        if os.path.isdir(path):
            yield from () if os.path.islink(path) else _sources(path)
        elif name.endswith(SOURCES) and not name.startswith(("test_", "conftest.", "setup.")):
            yield path


def _entries(folder: str) -> list[str]:
    names = (name for name in sorted(os.listdir(folder)) if name[0] != "." and name not in _CLUTTER)
    paths = (os.path.join(folder, name) for name in names)
    return [path for path in paths if not os.path.isfile(os.path.join(path, "pyvenv.cfg"))]


def _merged(reports: Sequence[Report]) -> Report:
    """A function that one file imports from another counts once."""

    def union(field: str) -> Any:
        return tuple(dict.fromkeys(item for report in reports for item in getattr(report, field)))

    def common(field: str) -> Any:
        return tuple(item for item in union(field) if all(item in getattr(r, field) for r in reports))

    found: dict[str, dict[tuple[str, ...], Result]] = {}
    for report in reports:
        for r in report.results:
            same = (r.status,) if r.status in ("pass", "absent") else (r.status, r.location, r.subject)
            found.setdefault(r.id, {}).setdefault(same, replace(r, file=report.target))
    inapplicable = {id: why for report in reports for id, why in report.inapplicable.items()}
    results: list[Result] = []
    for id, own in found.items():
        passed, absent = own.pop(("pass",), None), own.pop(("absent",), None)
        fallback = passed or (None if id in inapplicable else absent)
        results += own.values() or filter(None, [fallback])
    broken = any(result.known is not None for result in results)
    return replace(
        reports[0],
        results=tuple(results),
        inapplicable={id: why for id, why in inapplicable.items() if all(r.id != id for r in results)},
        bindings=union("bindings"),
        unchecked={name: why for report in reports for name, why in report.unchecked.items()},
        left_out=tuple(f"{os.path.basename(r.target)} {note}" for r in reports for note in r.left_out),
        pictures={key: numbers for report in reports for key, numbers in report.pictures.items()},
        missing=common("missing"),
        outdated=() if broken else union("outdated"),
        ignored=common("ignored"),
        unfinished=next((report.unfinished for report in reports if report.unfinished), None),
    )
