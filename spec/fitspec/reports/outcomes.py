"""What results mean to a test runner. The pytest tests and the JUnit file both follow this."""

from typing import Literal

from fitspec.reports import terminal
from fitspec.results import Report, Result

Outcome = Literal["failed", "undecided", "tolerated", "passed", "skipped"]
WORST_FIRST: tuple[Outcome, ...] = ("failed", "undecided", "tolerated", "passed", "skipped")
WHOLE = "target"  # the name of the one test that belongs to no clause


def of_result(result: Result, report: Report) -> tuple[Outcome, str]:
    if result.status == "pass":
        return "passed", result.message
    if result.status == "absent":
        return "skipped", result.message or "the target does not have this operation"
    if result.known is not None:
        return "tolerated", f"known failure: {result.known}"
    if result.level != "MUST" and not report.strict:
        return "tolerated", f"{result.status}: {result.diagnosis or result.message or 'the values differ'}"
    if result.status == "undecided":
        return "undecided", terminal.undecided([result])
    return "failed", terminal.failure(result, report)


def of_whole(report: Report) -> tuple[Outcome, str]:
    """What no clause's test would show: a target that does not load, or has too little to check."""
    departs = report.outdated or not all(binding.by_the_book for binding in report.bindings)
    if report.missing or (report.strict and departs):
        return "failed", terminal.summary(report)
    if report.error or report.unfinished or not is_decided(report):
        return "undecided", terminal.summary(report)
    return "passed", ""


def is_decided(report: Report) -> bool:
    """Whether any clause gave news."""
    return any(r.status in ("pass", "fail", "fragile") and r.known is None for r in report.results)
