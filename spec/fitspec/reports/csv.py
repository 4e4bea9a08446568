"""The gradebook: a row for each target, in a form that spreadsheets open as it is meant."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence

from fitspec.operations import CHAPTERS
from fitspec.reports import grades
from fitspec.reports.text import printable
from fitspec.results import Report, Status

LONGEST_CELL = 2000  # characters
_COUNTED: tuple[Status, ...] = ("pass", "fail", "fragile", "undecided")


def render(reports: Sequence[Report]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # without this mark, Excel does not read the file as UTF-8
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["target", "verdict", *_COUNTED, *CHAPTERS, "operations", "missing", "mistakes", "note"])
    for report in reports:
        writer.writerow(_text(cell) if isinstance(cell, str) else cell for cell in _row(report))
    return text.getvalue()


def _row(report: Report) -> list[str | int]:
    counts, chapters = Counter(result.status for result in report.results), grades.by_chapter(report)
    return [
        report.target,
        report.verdict,
        *(counts[status] for status in _COUNTED),
        *(chapters.get(chapter, "") for chapter in CHAPTERS),
        " ".join(dict.fromkeys(binding.operation for binding in report.bindings)),
        " ".join(report.missing),
        " | ".join(grades.mistakes(report).values()),
        grades.obstacle(report),
    ]


def _text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from reading a formula, a number or a date."""
    cell = printable(cell)[:LONGEST_CELL]
    cell = re.sub(r';(?=[ "]*[=+@-])', ";'", cell)  # in some locales a semicolon starts a new cell
    return f"'{cell}" if re.match(r"\s*([=+@(#$-]|\.?\d)", cell) else cell
