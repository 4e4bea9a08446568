"""What matters most in a report, for every format to show."""

from collections import defaultdict

from fitspec.operations import CHAPTERS
from fitspec.results import Report, Result

_WORST_FIRST = ("fail", "undecided", "fragile", "known", "pass")


def failures(report: Report) -> list[Result]:
    """Those that are new and that no other explains, broken MUSTs first."""
    broken = [r for r in report.results if r.status in ("fail", "fragile") and r.known is None]
    shown = {(r.id, r.subject) for r in broken}
    return sorted((r for r in broken if r.follows not in shown), key=lambda r: r.status)


def questions(report: Report) -> list[list[Result]]:
    """The undecided results, grouped by what would settle them."""
    groups = defaultdict(list)
    for result in report.results:
        if result.status == "undecided" and result.known is None:
            groups[result.subject, result.message].append(result)
    return list(groups.values())


def by_chapter(report: Report) -> dict[str, str]:
    """The worst status in each chapter that has any."""
    seen = {(r.id.partition(".")[0], r.status if r.known is None else "known") for r in report.results}
    worst = {c: next((status for status in _WORST_FIRST if (c, status) in seen), "") for c in CHAPTERS}
    return {chapter: status for chapter, status in worst.items() if status}


def mistakes(report: Report) -> dict[str, str]:
    """Each mistake once, without its consequences: the fault's name or the clause's id, and the cause."""
    roots = [result for result in failures(report) if result.status == "fail" or report.strict]
    found = {r.fault or r.id: r.diagnosis or f"breaks {r.id}" for r in roots}
    return found | {f"no {name}": f"lacks {name}, which is required" for name in report.missing}


def obstacle(report: Report) -> str:
    """Why the check could not tell, or nothing."""
    if report.verdict in ("conforms", "fails"):
        return ""
    doubts = (r.message for r in report.results if r.status == "undecided" and r.level == "MUST")
    return report.error or report.unfinished or next(doubts, "nothing could be checked")
