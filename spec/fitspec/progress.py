"""A progress bar on a terminal, which appears only if the work goes on for a while."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from fitspec.checking import Progress
from fitspec.reports.text import printable

DELAY = 1.5  # seconds


@contextmanager
def shown() -> Iterator[Progress]:
    """Gives a function to call with the work done, the work in all, and what is in hand."""
    latest: list[tuple[int, int | None, str]] = [(0, None, "loading")]
    finished = threading.Event()

    def draw(stream: TextIO) -> None:
        if not stream.isatty() or finished.wait(DELAY):
            return
        from rich import console, progress

        columns = progress.BarColumn(20), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
        with progress.Progress(
            *columns,
            progress.TextColumn("{task.description}", markup=False),
            console=console.Console(file=stream),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as bar:
            task = bar.add_task("", total=None)
            while not finished.wait(0.1):
                done, total, name = latest[0]
                bar.update(task, completed=done, total=total, description=printable(name))

    def update(done: int, total: int, name: str) -> None:
        latest[0] = done, total, name

    artist = threading.Thread(target=draw, args=[sys.stderr], daemon=True)
    artist.start()
    try:
        yield update
    finally:
        finished.set()
        artist.join()
