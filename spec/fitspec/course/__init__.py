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
from fitspec.reports.outline import TITLES
from fitspec.reports.text import printable


def learn(folder: Path) -> int:
    """Returns 0 when it has just laid out a new course or the course is complete, and 1 while there is work left."""
    written = _write_starters(folder)
    if written:
        echo(printable(f"Wrote {', '.join(written)} in {folder}") + "\n")
    memory = Memory(folder)
    problem, fragile = "", []
    for chapter in PLAN:
        if problem:
            _show(
                chapter,
                None if memory.recall(chapter.name, chapter.module) is None else len(chapter.operations),
            )
            continue
        mark = _mark(folder, chapter, memory)
        _show(chapter, mark.passed)
        problem = mark.problem
        fragile += mark.fragile
    problem = problem or _finish(folder, memory)
    if fragile:
        first = fragile[0]
        others = f" and {len(fragile) - 1} more" * (len(fragile) > 1)
        echo(f"\nOptional: your finished code is right, but fragile on hard inputs ({first}{others}).")
        echo(f"  {_command('check', folder / home(CLAUSES[first].operation).file)} --only {first}")
    if problem:
        echo(f"\nNext: {problem}\n\nThen run: {_command('learn', folder)}")
        return 0 if len(written) == len(PLAN) else 1
    echo("\nThe course is complete. To train on all 60,000 images, which takes minutes:")
    echo(f"  {_command('check', folder / home('LogisticRegression').file)} --only mnist.fit.ten-classes")
    return 0


def _write_starters(folder: Path) -> list[str]:
    """Only those that are missing."""
    missing = [chapter for chapter in PLAN if not (folder / chapter.file).exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for chapter in missing:
            text = starter(chapter)
            with (folder / chapter.file).open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise Misuse(f"cannot write the course into {folder}: {error.strerror}: {error.filename}") from None
    return [chapter.file for chapter in missing]


def _mark(folder: Path, chapter: Chapter, memory: Memory) -> marking.Mark:
    fragile = memory.recall(chapter.name, chapter.module)
    if fragile is not None:
        return marking.Mark(len(chapter.operations), "", [id for id in fragile if id in CLAUSES])
    mark = marking.mark(folder, chapter)
    if not mark.problem:
        memory.keep(chapter.name, chapter.module, mark.fragile)
    return mark


def _show(chapter: Chapter, passed: int | None) -> None:
    """None stands for a chapter that waits for an earlier one."""
    total = len(chapter.operations)
    state = "to come" if passed is None else "done" if passed == total else f"{passed} of {total}"
    bar = ("●" * (passed or 0)).ljust(total, "○")
    echo(f"  {TITLES[chapter.name]:<23}{chapter.file:<19}{bar:<12}{state}")


def _finish(folder: Path, memory: Memory) -> str:
    """Runs the MNIST tasks, and returns the first one's problem, if any has one."""
    echo("\nEvery chapter is done. Now your code meets MNIST's handwritten digits.")
    for id in finale.TASKS:
        module = home(CLAUSES[id].operation).module
        text = memory.recall(id, module)
        if text is None:
            succeeded, text = finale.attempt(folder, id)
            if not succeeded:
                return text
            memory.keep(id, module, text)
        echo(f"\n{text}")
    return ""


def _command(verb: str, path: Path) -> str:
    return printable(shlex.join(["fitspec", verb, str(path)]))
