"""Takes one target from its name to its report. The target starts before any heavy import."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from fitspec.errors import Misuse, Raised, Undecided, Unloadable, Unwritten, suggestion
from fitspec.operations import OPERATIONS
from fitspec.options import Options
from fitspec.results import Kind, Report, Result
from fitspec.targets.host import Host
from fitspec.targets.process import ProcessHost

if TYPE_CHECKING:
    from fitspec.clauses import Clause

Progress = Callable[[int, int, str], None]


@dataclass(frozen=True)
class Job:
    """A target, and what is asked of its check."""

    target: str
    kind: Kind = "python"
    options: Options = field(default_factory=Options)
    shared: bool = False  # `set` and `bind` serve other targets too, so this one may lack what they name
    pictures: bool = False
    value: Any = None  # the target itself, if it is an object

    def start(self) -> Host:
        if self.kind == "object":
            from fitspec.targets.local import LocalHost

            return LocalHost(self.value)
        if self.kind == "program":
            from fitspec.targets.program import Program

            return Program(self.target, self.options.timeout)
        return ProcessHost(self.target, self.options.timeout)

    def run(self, progress: Progress | None = None) -> Report:
        with closing(self.start()) as host:
            return Check(self, host).report(progress=progress)


def validate(options: Options) -> None:
    """Raise `Misuse` if an option names a clause or an operation that does not exist."""
    from fitspec.clauses import select

    if not options.timeout > 0:
        raise Misuse(f"--timeout {options.timeout}: it must be more than 0")
    select(options.only)
    try:
        select(options.known_failures)
    except Misuse as error:
        raise Misuse(f"known failures: {error}") from None
    for option, names in (("--require", options.require), ("--bind", options.bind)):
        for name in (name for name in names if name not in OPERATIONS):
            raise Misuse(f"{option} {name}: no operation is called {name}{suggestion(name, OPERATIONS)}")


class Check:
    """A session on a started target, with the user's requirements and known failures applied."""

    def __init__(self, job: Job, host: Host) -> None:
        from fitspec.clauses import select
        from fitspec.runner import Session

        validate(job.options)
        self.job = job
        self._known = {pattern: {c.id for c in select([pattern])} for pattern in job.options.known_failures}
        unshrunk = job.options.unshrunk.union(*self._known.values())
        self.session = Session(job.target, host, replace(job.options, unshrunk=unshrunk))
        self._ignored: list[str] = []
        with suppress(Unloadable):  # the report says so
            self._bind()

    def _bind(self) -> None:
        try:
            _ = self.session.binder
        except Misuse as error:
            if not self.job.shared:
                raise
            options, culprit = self.session.options, str(error).partition(":")[0]
            settings = {n: value for n, value in options.set.items() if f"--set {n}" != culprit}
            bind = {op: name for op, name in options.bind.items() if f"--bind {op}={name}" != culprit}
            if len(settings) + len(bind) == len(options.set) + len(options.bind):
                raise
            self._ignored.append(culprit)
            self.session.options = replace(options, set=settings, bind=bind)
            self._bind()

    def report(self, clauses: "list[Clause] | None" = None, progress: Progress | None = None) -> Report:
        from fitspec.runner import chosen

        session, job = self.session, self.job
        clauses = chosen(session.options) if clauses is None else clauses
        report = replace(session.report(clauses, progress), kind=job.kind, options=session.options)
        if report.error is not None:
            return report
        if job.pictures:
            from fitspec.reports.pictures import collect

            report = replace(report, pictures=collect(session))
        selected = {clause.operation for clause in clauses}
        present = {binding.operation for binding in report.bindings}
        present |= {bound.label for bound in session.binder.bound if bound.operation not in selected}
        return replace(
            report,
            results=tuple(self._complete(result) for result in report.results),
            missing=tuple(name for name in job.options.require if name not in present),
            outdated=tuple(pattern for pattern in self._known if self._passes(pattern, report, clauses)),
            ignored=tuple(self._ignored),
        )

    def _passes(self, pattern: str, report: Report, clauses: "list[Clause]") -> bool:
        """Whether a known failure is over: every clause that it names was asked for, and none is broken."""
        from fitspec.clauses import CLAUSES

        ids = self._known[pattern]
        skipped = ids - {clause.id for clause in clauses}
        statuses = {result.status for result in report.results if result.id in ids} - {"absent"}
        return statuses == {"pass"} and all(CLAUSES[id].full and not self.job.options.full for id in skipped)

    def _complete(self, result: Result) -> Result:
        if result.status in ("pass", "absent"):
            return result
        reasons = (self.job.options.known_failures[p] for p, ids in self._known.items() if result.id in ids)
        return replace(result, known=next(reasons, None), requests=self._requests(result))

    def _requests(self, result: Result) -> tuple[str, ...]:
        """Repeat a program's failing call, to see the lines that it is sent."""
        if self.job.kind != "program" or not result.reproduction:
            return ()
        from fitspec.targets.program import Program

        program = self.session.host
        assert isinstance(program, Program)
        program.last_requests = []
        with suppress(Raised, Undecided, Unwritten):
            program.run(result.reproduction, {})
        return tuple(program.last_requests)
