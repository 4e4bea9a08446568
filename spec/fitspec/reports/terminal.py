"""The report on one target, as text: what went wrong, then what was checked, then the verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from fitspec.clauses import CLAUSES
from fitspec.operations import OPERATIONS
from fitspec.reports import grades, repeating
from fitspec.reports.text import WIDTH, contrast, counted, printable, trimmed, value, wrapped
from fitspec.results import Report, Result

LONGEST_REPRODUCTION = 2000  # characters

BRIEF_INPUT = 200  # characters; a fragile result shows a longer input only when it is asked for by name


def render(report: Report) -> str:
    blocks = [
        failure(result, report, brief=result.status == "fragile" and not _singled_out(result, report))
        for result in grades.failures(report)
    ]
    return "\n\n".join([*blocks, *map(undecided, grades.questions(report)), summary(report)])


def failure(result: Result, report: Report | None = None, *, brief: bool = False) -> str:
    """One broken clause. With its report, also the clauses that it breaks and how to repeat it."""
    clause = CLAUSES[result.id]
    lines = [_heading(result.status, result.id, result), f"  {clause.statement}"]
    if clause.formula and not brief:
        from fitspec.reports.maths import readable

        lines[-1] = f"  {clause.statement.removesuffix('.')}:  {readable(clause.formula)}"
    if result.counterexample and not (brief and len(str(result.counterexample)) > BRIEF_INPUT):
        inputs = [f"{name} = {value(item)}" for name, item in result.counterexample.items()]
        lines += _side_by_side(inputs, "   ")
    if result.message:
        lines.append(f"  {result.message}")
    if result.got is not None or result.expected is not None:
        got, expected = contrast(result.got, result.expected)
        values = [f"got {got}", f"expected {expected}"][: 1 if result.expected is None else 2]
        lines += _side_by_side(values, ", ")
    if result.diagnosis:
        lines += wrapped(f"Cause: {result.diagnosis}", "  ")
    if report is not None:
        lines += _consequences(result, report)
        lines += [] if brief else _reproduction(result, report)
        lines.append(f"  Again: {repeating.command(result, report)}")
    return _lines(lines)


def undecided(results: Sequence[Result]) -> str:
    """Clauses that are undecided for one reason."""
    first, several = results[0], len(results) > 1
    title = counted(len(results), "clause") if several else first.id
    ids = wrapped(trimmed((r.id for r in results), 4), "  ") if several else []
    return _lines([_heading("undecided", title, first), *wrapped(first.message, "  "), *ids])


def summary(report: Report) -> str:
    """What was and was not checked, and the verdict."""
    return _lines([*_overview(report), *notices(report), f"{report.target}: {_verdict(report)}"])


def _verdict(report: Report) -> str:
    if cause := report.error or report.unfinished:
        return f"{report.verdict}: {cause}"
    counts = Counter("known to fail" if r.known is not None else r.status for r in report.results)
    statuses = ("fail", "known to fail", "fragile", "undecided", "pass")
    tally = ", ".join(f"{counts[status]} {status}" for status in statuses if counts[status])
    if not tally:
        tally = "nothing could be checked"
        if not report.bindings and not report.options.only:
            tally += "; say what a function is with --bind OPERATION=NAME"
    if report.verdict == "fails" and not counts["fail"]:
        tally += "; a required operation is missing" if report.missing else "; under --strict"
    return f"{report.verdict} ({tally})"


def notices(report: Report) -> Iterator[str]:
    """What the user asked for and did not get."""
    for name in report.missing:
        yield f"Missing: {name} is required, and the target does not have it."
    for pattern in report.outdated:
        yield f"Now passes: {pattern}. Remove it from the known failures."
    for option in report.ignored:
        yield f"Ignored: {option} names nothing in this target."


def _singled_out(result: Result, report: Report) -> bool:
    return report.strict or result.id in report.options.only


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def _heading(status: str, title: str, result: Result) -> str:
    return f"{f'{status.upper()} {title}':<56}  {f'{result.location}  {result.subject}'.strip()}".rstrip()


def _side_by_side(parts: list[str], separator: str) -> list[str]:
    together = separator.join(parts)
    return [f"  {part}" for part in ([together] if len(together) < WIDTH else parts)]


def _consequences(result: Result, report: Report) -> list[str]:
    broken = [r for r in report.results if r.follows == (result.id, result.subject) and r.known is None]
    names = [r.id if r.subject == result.subject else f"{r.id} in {r.subject}" for r in broken]
    return wrapped(f"It also breaks: {trimmed(names)}", "  ") if names else []


def _reproduction(result: Result, report: Report) -> list[str]:
    lines = repeating.reproduction(result, report)
    if sum(map(len, lines)) > LONGEST_REPRODUCTION and result.id not in report.options.only:
        return ["  The reproduction is long: repeat this clause alone to see it."]
    title = "Send it:" if report.kind == "program" else "Reproduce:"
    return [f"  {title}", *(f"    {line}" for line in lines)] if lines else []


def _overview(report: Report) -> Iterator[str]:
    called = [binding for binding in report.bindings if binding.call]
    if operations := dict.fromkeys(binding.operation for binding in called):
        every = operations.keys() == OPERATIONS.keys()
        yield from wrapped(
            f"Checked: {f'all {len(OPERATIONS)} operations' if every else ', '.join(operations)}"
        )
    for b in called:
        if b.convention or b.subject.partition("(")[0] != b.operation:
            departs = "  (not the specification's convention)" * (report.strict and not b.by_the_book)
            yield f"  {b.operation}:  {b.call}{f'  [{b.convention}]' * bool(b.convention)}{departs}"
    remarks = defaultdict(list)
    for result in report.results:
        if result.known is not None:
            yield f"Known failure: {result.id}: {result.known}"
        elif result.status == "pass" and result.message:
            remarks[result.message].append(result.id)
    for message, ids in remarks.items():
        yield from wrapped(f"{trimmed(ids, 1)}: {message}")
    if report.left_out:
        yield from wrapped(f"Left out: {trimmed(report.left_out, 4, '; ')}")
    reasons = defaultdict(list)
    for name, reason in report.unchecked.items():
        reasons[reason].append(name)
    for reason, names in reasons.items():
        yield from wrapped(f"Not checked: {trimmed(names)} ({reason})")
