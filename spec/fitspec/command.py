"""`fitspec check`, once its arguments are parsed: find the targets, check them, and write the reports."""

import os
import pickle
import re
import shlex
import signal
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click

from fitspec import outputs, progress, settings, submissions
from fitspec.checking import Job, validate
from fitspec.reports.text import counted, printable, trimmed
from fitspec.results import Report, exit_code
from fitspec.submissions import Submission

REFERENCE = "fitspec_reference"
MOST_IN_FULL = 5  # targets; more get only their rows in the table
INTERRUPTED = 130
_COLOURS = {"FAIL": "red", "FRAGILE": "yellow", "UNDECIDED": "magenta"}


def check(
    targets: Sequence[str],
    commands: Sequence[str],
    given: Mapping[str, Any],
    files: Mapping[str, Path],
    processes: int | None,
    details: bool,
) -> int:
    """The exit status. Raises `Misuse`."""
    project = settings.read(Path.cwd())
    if not targets and not commands:
        targets, commands = project.targets, project.commands
    unnamed = not targets and not commands
    if unnamed:
        targets, project = [REFERENCE], settings.Settings()
    entries = _find(targets) + [Submission(command, (command,), "program") for command in commands]
    outputs.verify(files, [str(project.file), *(path for entry in entries for path in _paths(entry))])
    if unnamed:
        click.echo("No target was named, so this checks fitspec's own reference.", err=True)
    shared = sum(len(entry.targets) for entry in entries) > 1
    groups = [
        [
            Job(t, entry.kind, project.options(entry.name, given), shared, "html" in files)
            for t in entry.targets
        ]
        for entry in entries
    ]
    _on_signals(_interrupt)
    with tempfile.TemporaryDirectory(prefix="fitspec-") as scratch:
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch  # or it leaves a cache in the user's folder
        reports = _Reports(entries, Path(scratch))
        with suppress(KeyboardInterrupt):
            _run(groups, reports, processes)
        if not reports.finished:
            click.echo("Interrupted before any target was finished. No file was written.", err=True)
            return INTERRUPTED
        try:
            outputs.write(files, reports)  # first, because printing to a closed pipe ends the program
        finally:
            _show(reports, details)
        if len(reports.finished) < len(reports):
            click.echo(f"Interrupted: {len(reports.finished)} of {len(reports)} were finished.", err=True)
            return INTERRUPTED
        return exit_code(report.verdict for report in reports)


class _Reports(Sequence[Report]):
    """A report for each submission, kept on disk so that memory does not grow with their number."""

    def __init__(self, entries: Sequence[Submission], folder: Path) -> None:
        self.entries, self._folder = entries, folder
        self.finished: set[int] = set()

    def add(self, position: int, parts: Sequence[Report]) -> None:
        (self._folder / str(position)).write_bytes(pickle.dumps(self.entries[position].combine(parts)))
        self.finished.add(position)

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: Any) -> Any:
        position = range(len(self))[index]
        if isinstance(position, range):
            return [self[each] for each in position]
        if position in self.finished:
            return pickle.loads((self._folder / str(position)).read_bytes())
        entry = self.entries[position]
        return Report(entry.name, kind=entry.kind, unfinished="the run was interrupted")


def _on_signals(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _interrupt(*_: object) -> None:
    _on_signals(lambda *_: None)  # a second Ctrl-C must not lose what the first one is saving
    raise KeyboardInterrupt


def _find(targets: Sequence[str]) -> list[Submission]:
    entries = []
    for target in targets:
        found, skipped = submissions.find(target)
        entries += found
        if skipped:
            what = f"{counted(len(skipped), 'file')} of another kind than .py and .ipynb"
            click.echo(printable(f"Skipping {what}: {trimmed(skipped)}"), err=True)
    return list(dict.fromkeys(entries))


def _paths(entry: Submission) -> list[str]:
    if entry.kind == "program":
        with suppress(ValueError):
            return shlex.split(entry.name)
    return [settings.split(target)[0] for target in entry.targets]


def _run(groups: Sequence[Sequence[Job]], reports: _Reports, processes: int | None) -> None:
    with progress.shown() as update:
        if len(groups) == 1 and len(groups[0]) == 1:
            return reports.add(0, [groups[0][0].run(update)])
        from fitspec import batch

        for options in {repr(job.options): job.options for group in groups for job in group}.values():
            validate(options)
        update(0, len(groups), "")
        with closing(batch.run(groups, processes or batch.cores())) as finished:
            for position, parts in finished:
                reports.add(position, parts)
                update(len(reports.finished), len(groups), reports.entries[position].name)


def _show(reports: Sequence[Report], details: bool) -> None:
    from fitspec.reports import terminal

    several = len(reports) > 1
    for report in reports if details or len(reports) <= MOST_IN_FULL else ():
        text = re.sub(f"(?m)^({'|'.join(_COLOURS)}) ", _coloured, terminal.render(report))
        click.echo(text + "\n" * several, err=report.verdict == "unloadable" and not several)
    if several:
        from fitspec.reports import table

        click.echo(table.render(reports))


def _coloured(status: re.Match[str]) -> str:
    return status[0] if os.environ.get("NO_COLOR") else click.style(status[0], _COLOURS[status[1]], bold=True)
