"""Checks one target: binds its definitions, runs the clauses on them, and gathers the report."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitspec import causes
from fitspec.clauses import CLAUSES, Clause, select
from fitspec.clauses.judging import convergence, vouching
from fitspec.errors import Inapplicable, Stopped, Undecided, Unloadable, Unwritten, defect
from fitspec.operations import OPERATIONS
from fitspec.options import Options
from fitspec.reproduction import plain, snippet
from fitspec.results import Binding, Report, Result, Status
from fitspec.search import Failure, search
from fitspec.targets.binding.binder import Binder
from fitspec.targets.bound import Bound, Function
from fitspec.targets.estimator import Estimator
from fitspec.targets.host import Host

FULL_EFFORT = 4  # times as many examples

_OPTIMUM = {
    "LinearRegression": "linear.fit.reaches-optimum",
    "LogisticRegression": "logistic.fit.reaches-optimum",
}


@dataclass(frozen=True)
class Finding:
    """A clause's outcome on one bound operation. With no status, the clause does not apply."""

    clause: Clause
    bound: Bound
    status: Status | None
    message: str = ""
    failure: Failure | None = None


def chosen(options: Options) -> list[Clause]:
    """The clauses that the options ask for. Naming a clause in full runs it even in a quick check."""
    matching = select(options.only)
    return [c for c in matching if options.full or not c.full or c.id in options.only] or matching


class Session:
    """One loaded target. Each clause runs at most once on each of its operations."""

    def __init__(self, name: str, host: Host, options: Options) -> None:
        self.name, self.host, self.options = name, host, options
        self.findings: dict[tuple[str, Bound], Finding] = {}
        self._stopped: dict[Bound, str] = {}

    @cached_property
    def binder(self) -> Binder:
        with np.errstate(all="ignore"):
            binder = Binder(self.host, self.options)
            # Functions are quick, and once one has failed, no slow trainer is worth waiting for.
            for bound in binder.bound if not self.options.only else ():
                for clause in _essential(bound) if isinstance(bound, Function) else ():
                    self.find(clause, bound)
            for position, bound in enumerate(binder.bound):
                binder.bound[position] = self._settle(bound)
            for bound in [bound for bound in binder.bound if not bound.doubt]:
                if reason := self._unproven(bound):
                    binder.retract(bound, reason)
        for bound in binder.bound:
            bound.peers = binder.bound
        return binder

    def _unproven(self, bound: Bound) -> str | None:
        """Why a guess, or a mode that the user did not ask for, is better left unchecked."""
        if bound.unsure and isinstance(bound, Estimator):
            reached = self.find(CLAUSES[_OPTIMUM[bound.operation]], bound).status == "pass"
            # With few parameters, a wrong fit can lie on the way to the right one.
            if not reached or (bound.shape.width and not convergence.arrives(bound)):
                return _misgiving(bound)
        if isinstance(bound, Function) and bound.failed and (trainer := vouching.trainer_for(bound)):
            return f"it was not called as {trainer.name} calls it, which reaches the optimum with it"
        findings = [self.find(clause, bound) for clause in _essential(bound)] if bound.mode else []
        if any(finding.status == "fail" for finding in findings):
            return None
        return next((finding.message for finding in findings if finding.status == "undecided"), None)

    def _settle(self, first: Bound) -> Bound:
        """Correct code gives wrong numbers in the wrong layout, so a failing trainer tries its others."""
        if not isinstance(first, Estimator) or first.doubt:
            return first

        def trouble(bound: Bound, first_of: list[Clause]) -> Clause | None:
            first_of = [CLAUSES[_OPTIMUM[bound.operation]]] * bool(bound.unsure) + first_of
            # Its answers are judged by its parameters, so those have to be read rightly first.
            essential = sorted(_essential(bound), key=lambda clause: "-follow-" in clause.id)
            clauses = [c for c in (*first_of, *essential) if c.operation == bound.operation]
            return next((c for c in clauses if self.find(c, bound).status in ("fail", "undecided")), None)

        best, worst = first, trouble(first, [])
        with suppress(Undecided):
            for other in first.alternatives if worst and first not in self._stopped else ():
                assert worst and isinstance(other, Estimator)
                other.peers = first.peers
                if _shows_less(other, first):
                    continue
                left = trouble(other, [worst])
                if left is None:
                    return other
                alike = (other.operation, other.knobs.keys()) == (first.operation, first.knobs.keys())
                if alike and self.find(worst, other).status == "pass":
                    best, worst = other, left
        # A call that is only less likely must not turn doubt into blame.
        return first if best is not first and self._fails(best) and not self._fails(first) else best

    def _fails(self, bound: Bound) -> bool:
        return any(self.find(clause, bound).status == "fail" for clause in _essential(bound))

    def find(self, clause: Clause, bound: Bound) -> Finding:
        if (clause.id, bound) not in self.findings:
            self.findings[clause.id, bound] = self._run(clause, bound)
        return self.findings[clause.id, bound]

    def _run(self, clause: Clause, bound: Bound) -> Finding:
        if reason := bound.doubt or self._stopped.get(bound):
            return Finding(clause, bound, "undecided", reason)
        repeated = clause.follows is None and any(
            f.failure for (_, b), f in self.findings.items() if b is bound
        )
        shrink = not repeated and clause.id not in self.options.unshrunk
        try:
            outcome = search(
                clause, bound, self.options.seed, FULL_EFFORT if self.options.full else 1, shrink
            )
        except Inapplicable as reason:
            return Finding(clause, bound, None, str(reason))
        except Unwritten as error:
            return Finding(clause, bound, "absent", str(error))
        except Stopped as error:
            if clause.level == "MUST":  # waiting again for each of its other clauses would tell nothing new
                self._stopped[bound] = str(error)
            return Finding(clause, bound, "undecided", str(error))
        except Undecided as error:
            return Finding(clause, bound, "undecided", str(error))
        except Exception as error:
            return Finding(clause, bound, "undecided", defect(error))
        if isinstance(outcome, Failure) and bound.unsure:
            return Finding(clause, bound, "undecided", _misgiving(bound))
        if isinstance(outcome, Failure):
            return Finding(
                clause,
                bound,
                "fail" if clause.level == "MUST" else "fragile",
                outcome.violation.what,
                outcome,
            )
        return Finding(clause, bound, "pass", outcome or "")

    def report(
        self, clauses: list[Clause] | None = None, progress: Callable[[int, int, str], None] | None = None
    ) -> Report:
        clauses = chosen(self.options) if clauses is None else clauses
        try:
            inventory = self.host.inventory
        except Unloadable as error:
            return Report(self.name, error=str(error))
        bound = self.binder.bound
        order = {id: position for position, id in enumerate(CLAUSES)}
        work = [
            (c, b)
            for b in bound
            for c in sorted(clauses, key=lambda c: order[c.id])
            if c.operation == b.operation
        ]
        findings = []
        for done, (clause, operation) in enumerate(work):
            if progress:
                progress(done, len(work), clause.id)
            findings.append(self.find(clause, operation))
        explained = causes.explain(self, [finding for finding in findings if finding.failure])
        results, inapplicable = [], {}
        for clause in clauses:
            own = [finding for finding in findings if finding.clause is clause]
            ran = [replace(_result(f), **explained.get((clause.id, f.bound), {})) for f in own if f.status]
            if own and not ran:
                inapplicable[clause.id] = own[0].message
            else:
                troubled = sorted(
                    (r for r in ran if r.status not in ("pass", "absent")), key=lambda r: r.status
                )
                passed = [r for r in ran if r.status == "pass"]
                results += troubled or passed[:1] or ran[:1] or [Result(clause.id, "absent", clause.level)]
        written = {f.bound for f in findings if f.status != "absent"}
        return Report(
            self.name,
            tuple(results),
            inapplicable,
            tuple(_binding(b) for b in bound if b in written),
            self.binder.unchecked
            | {f.bound.name: "it is not written yet" for f in findings if f.bound not in written},
            inventory.left_out,
            strict=self.options.strict,
        )


def _shows_less(other: Estimator, first: Estimator) -> bool:
    """Whether it could pass only by hiding what the first binding has found, or by stopping early."""
    intercepts = [bool(each.coefficients and each.coefficients.has_intercept) for each in (first, other)]
    return (
        len(other.queries) < len(first.queries)
        or bool(first.history and not other.history)
        or bool(other.shape.width and not first.shape.width and convergence.arrives(first))
        or (intercepts == [True, False] and not first.is_class and convergence.arrives(first))
        or (
            (other.operation != first.operation or convergence.arrives(first))
            and not convergence.arrives(other)
        )
    )


def _essential(bound: Bound) -> list[Clause]:
    return [
        c for c in CLAUSES.values() if c.operation == bound.operation and c.level == "MUST" and not c.full
    ]


def _misgiving(bound: Bound) -> str:
    return f"it does not behave as {bound.label} must, but {bound.unsure}"


def _result(finding: Finding) -> Result:
    clause, bound, failure = finding.clause, finding.bound, finding.failure
    assert finding.status
    result = Result(clause.id, finding.status, clause.level, finding.message, bound.subject, bound.location)
    if failure is None:
        return result
    violation, names = (
        failure.violation,
        {"theta": "W"} if "W" in OPERATIONS[bound.operation].parameters else {},
    )
    return replace(
        result,
        counterexample={
            names.get(name, name): plain(value) for name, value in (failure.case | violation.inputs).items()
        },
        got=plain(violation.got),
        expected=plain(violation.expected),
        reproduction=snippet(failure.call),
    )


def _binding(bound: Bound) -> Binding:
    lines = [line for line in bound.code.splitlines() if "target." in line or "model." in line]
    call = "; ".join(
        line.strip().removeprefix("result = ").removeprefix("out = ").removeprefix("fitted = ")
        for line in lines
    )
    borrows = "__globals__" in call
    call = re.sub(r"[\w.]+\.__globals__\.update", "globals().update", call.replace("target.", ""))
    note = "; ".join(
        filter(None, [bound.note, "reads the script's variables, which were set for it" * borrows])
    )
    return Binding(bound.label, bound.subject, bound.location, call, note, bound.by_the_book and not borrows)
