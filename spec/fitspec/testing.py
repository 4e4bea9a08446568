"""One pytest test for each clause."""

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from fitspec import settings
from fitspec.api import job_for
from fitspec.checking import Check, Job, validate
from fitspec.clauses import CLAUSES, Clause, select
from fitspec.errors import Misuse, Unloadable
from fitspec.reports import outcomes, terminal
from fitspec.reports.text import printable
from fitspec.results import Report
from fitspec.runner import chosen


def tests(
    target: Any,
    /,
    *,
    full: bool | None = None,
    strict: bool | None = None,
    seed: int | None = None,
    only: str | Iterable[str] = (),
    set: Mapping[str, Any] | None = None,
    bind: Mapping[str, str] | None = None,
    require: str | Iterable[str] = (),
    known_failures: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Callable[..., None]:
    """A test function, to assign to a name that pytest collects: `test_model = fitspec.tests(MyModel)`.

    The arguments are those of `fitspec.check`, and add to `[tool.fitspec]` in the pyproject.toml nearest to
    the calling file. Collecting the tests runs none of the target's code.
    """
    __tracebackhide__ = True
    given = {"only": only, "require": require, "set": set, "bind": bind, "known_failures": known_failures}
    given |= {"full": full, "strict": strict, "seed": seed, "timeout": timeout}  # type: ignore[dict-item]
    caller = Path(sys._getframe(1).f_globals.get("__file__", "_")).absolute()
    job = job_for(target)
    options = settings.read(caller.parent).options(job.target, given)
    validate(options)
    suite = _Suite(replace(job, options=options, shared=not (set or bind)))

    @pytest.mark.parametrize("clause", [outcomes.WHOLE, *(clause.id for clause in chosen(options))])
    def test(clause: str, request: pytest.FixtureRequest) -> None:
        outcome, text = suite.outcome(clause, request)
        if outcome in ("failed", "undecided"):
            pytest.fail(text, pytrace=False)
        elif outcome == "tolerated":
            pytest.xfail(printable(text))
        elif outcome == "skipped":
            pytest.skip(printable(text))

    return test


vars(tests)["__test__"] = False  # or `from fitspec import tests` would have pytest collect it


class _Suite:
    """Loads and binds the target for the first test that runs, and keeps it to the end of that file."""

    def __init__(self, job: Job) -> None:
        self._job, self._folder = job, Path.cwd()
        self._check: Check | None = None

    def outcome(self, name: str, request: pytest.FixtureRequest) -> tuple[outcomes.Outcome, str]:
        try:
            check = self._started(request)
        except (Misuse, Unloadable) as error:
            return "failed", printable(f"{self._job.target}: {error}")
        if name == outcomes.WHOLE:
            return _whole(check)
        return _one(CLAUSES[name], check.report([CLAUSES[name]]))

    def _started(self, request: pytest.FixtureRequest) -> Check:
        if self._check is None:
            with contextlib.chdir(self._folder):  # a fixture may have moved elsewhere since collection
                host = self._job.start()
            request.node.parent.addfinalizer(host.close)
            request.node.parent.addfinalizer(lambda: setattr(self, "_check", None))
            self._check = Check(self._job, host)
        return self._check


def _one(clause: Clause, report: Report) -> tuple[outcomes.Outcome, str]:
    if report.error is not None:
        return outcomes.of_whole(report)
    if clause.id in report.inapplicable:
        return "skipped", f"does not apply: {report.inapplicable[clause.id]}"
    found = [outcomes.of_result(result, report) for result in report.results]
    worst = min((outcome for outcome, _ in found), key=outcomes.WORST_FIRST.index)
    if worst == "skipped" and clause.operation in report.missing:
        return "failed", f"{clause.operation} is required, and the target does not have it"
    return worst, "\n\n".join(text for outcome, text in found if outcome == worst)


def _whole(check: Check) -> tuple[outcomes.Outcome, str]:
    """One clause of each operation is usually enough, and under xdist the others run elsewhere."""
    options = check.job.options
    clauses = chosen(options)
    sample = {*{clause.operation: clause.id for clause in reversed(clauses)}.values()}
    sample |= {clause.id for pattern in options.known_failures for clause in select([pattern])}
    report = check.report([clause for clause in clauses if clause.id in sample])
    outcome, text = outcomes.of_whole(report if outcomes.is_decided(report) else check.report())
    if outcome == "passed":
        for notice in terminal.notices(report):
            warnings.warn(f"{report.target}: {notice}", stacklevel=1)
    return outcome, text
