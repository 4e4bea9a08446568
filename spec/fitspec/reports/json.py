"""The JSON report. Its shape is a promise: docs/reports.md describes it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from fitspec.reports import repeating
from fitspec.results import Report, Result
from fitspec.targets import protocol

FORMAT = 1


def render(reports: Sequence[Report]) -> str:
    document = {"format": FORMAT, "targets": [_target(report) for report in reports]}
    return protocol.encode(document) + "\n"


def _target(report: Report) -> dict[str, Any]:
    options = report.options
    return {
        "target": report.target,
        "verdict": report.verdict,
        "error": report.error,
        "unfinished": report.unfinished,
        "options": {"full": options.full, "strict": options.strict, "seed": options.seed},
        "clauses": [_clause(result, report) for result in report.results],
        "inapplicable": [{"id": id, "reason": reason} for id, reason in report.inapplicable.items()],
        "bindings": [asdict(binding) for binding in report.bindings],
        "unchecked": [{"name": name, "reason": reason} for name, reason in report.unchecked.items()],
        "left_out": report.left_out,
        "missing": report.missing,
        "outdated": report.outdated,
        "ignored": report.ignored,
    }


def _clause(result: Result, report: Report) -> dict[str, Any]:
    troubled = result.status not in ("pass", "absent")
    return {
        "id": result.id,
        "level": result.level,
        "status": result.status,
        "message": result.message,
        "subject": result.subject,
        "location": result.location,
        "diagnosis": result.diagnosis,
        "fault": result.fault,
        "counterexample": result.counterexample or {},
        "got": result.got,
        "expected": result.expected,
        "follows": result.follows and {"id": result.follows[0], "subject": result.follows[1]},
        "known": result.known,
        "reproduction": "\n".join(repeating.reproduction(result, report)) or None,
        "again": repeating.command(result, report) if troubled else None,
    }
