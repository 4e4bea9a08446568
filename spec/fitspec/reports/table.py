"""Many targets on a terminal: a row for each, by chapter, and then the most common mistakes."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len

from fitspec.operations import CHAPTERS
from fitspec.reports import grades, terminal
from fitspec.reports.text import counted, printable, wrapped
from fitspec.results import Report

MOST_MISTAKES = 10


def render(reports: Sequence[Report]) -> str:
    rows, obstacles = [], []
    causes: dict[str, str] = {}
    mistakes: Counter[str] = Counter()
    notices: Counter[str] = Counter()
    for report in reports:
        rows.append({"target": report.target, "verdict": report.verdict, **grades.by_chapter(report)})
        causes |= (found := grades.mistakes(report))
        mistakes.update(found.keys())
        notices.update(notice for notice in terminal.notices(report) if not notice.startswith("Missing"))
        if obstacle := grades.obstacle(report):
            obstacles += wrapped(f"{report.target}: {obstacle}", "  ")
    common = [
        line
        for key, number in mistakes.most_common(MOST_MISTAKES)
        for line in wrapped(causes[key], f"{number:>5}  ", hanging=0)
    ]
    verdicts = Counter(row["verdict"] for row in rows)
    tally = ", ".join(f"{verdicts[verdict]} {verdict.removesuffix('s')}" for verdict in sorted(verdicts))
    blocks = [
        _aligned(rows),
        obstacles and ["No answer:", *obstacles],
        common and ["Most common mistakes, with the number of targets that make each:", *common],
        [f"{notice} ({counted(number, 'target')})" for notice, number in notices.items()],
        [f"{counted(len(rows), 'target')}: {tally}"],
    ]
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def _aligned(rows: list[dict[str, str]]) -> list[str]:
    columns = ["target", "verdict", *(chapter for chapter in CHAPTERS if any(chapter in row for row in rows))]
    cells = [columns, *([printable(row.get(column, "-")) for column in columns] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]
