"""`fitspec learn`: writes starter files, then marks them and shows the next thing to do."""

import shlex
from pathlib import Path

from click import echo

from fitspec.clauses import CLAUSES
from fitspec.course import finale, marking
from fitspec.course.memory import Memory
from fitspec.course.plan import PLAN, Chapter, home
from fitspec.course.starters import starter
from fitspec.errors import Misuse
from fitspec.operations import OPERATIONS
from fitspec.reports.outline import TITLES
from fitspec.reports.text import printable, trimmed


def learn(folder: Path) -> int:
    """0 when it has just laid out a new course or the course is complete; 1 while there is work left."""
    if written := _write_starters(folder):
        echo(printable(f"Wrote {', '.join(written)} in {folder}") + "\n")
    memory, problem = Memory(folder), ""
    for chapter in PLAN:
        problem = problem or _mark(folder, chapter, memory)
        _show_progress(chapter, memory)
    _show_weaknesses(folder, memory)
    if problem := problem or _finish(folder, memory):
        echo(f"\nNext: {problem}\n\nThen run: {_command('learn', folder)}")
        return 0 if len(written) == len(PLAN) else 1
    echo("\nThe course is complete. To train on all 60,000 images, which can take minutes:")
    echo(f"  {_checking(folder, 'mnist.fit.ten-classes')} --timeout 120")
    return 0


def _write_starters(folder: Path) -> list[str]:
    """Only those that are missing."""
    try:
        missing = {c.file: starter(c) for c in PLAN if not (folder / c.file).exists()}
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in missing.items():
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise Misuse(f"cannot write the course into {folder}: {error.strerror}: {error.filename}") from None
    return list(missing)


def _mark(folder: Path, chapter: Chapter, memory: Memory) -> str:
    """Goes through the operations that have not passed as they are now, as far as the first problem."""
    if pending := [name for name in chapter.operations if memory.recall(name, name) is None]:
        with marking.opened(folder / chapter.file) as session:
            for name in pending:
                if problem := marking.problem(session, name):
                    return problem
                memory.keep(name, name, marking.weakness(session, name))
    return ""


def _show_progress(chapter: Chapter, memory: Memory) -> None:
    passed = [memory.recall(name, name) is not None for name in chapter.operations]
    state = "done" if all(passed) else f"{sum(passed)} of {len(passed)}"
    echo(f"  {TITLES[chapter.name]:<23}{chapter.file:<19}{''.join('○●'[each] for each in passed):<12}{state}")


def _show_weaknesses(folder: Path, memory: Memory) -> None:
    broken = {
        name: id for name in reversed(OPERATIONS) if (id := memory.recall(name, name)) and id in CLAUSES
    }
    if broken:
        echo(f"\nOptional: right, but fragile on hard inputs: {trimmed(broken, 2)}. See why:")
        echo(f"  {_checking(folder, next(iter(broken.values())))}")


def _finish(folder: Path, memory: Memory) -> str:
    """Runs the MNIST tasks, as far as the first problem."""
    echo("\nEvery chapter is done. Now your code meets MNIST's handwritten digits; give it a minute.")
    for id in finale.TASKS:
        operation = CLAUSES[id].operation
        text = memory.recall(id, operation)
        if text is None:
            succeeded, text = finale.attempt(folder, id)
            if not succeeded:
                return text
            memory.keep(id, operation, text)
        echo(f"\n{text}")
    return ""


def _checking(folder: Path, id: str) -> str:
    return f"{_command('check', folder / home(CLAUSES[id].operation).file)} --only {id}"


def _command(verb: str, path: Path) -> str:
    return printable(shlex.join(["fitspec", verb, str(path)]))
