"""The report on one target, as text: what went wrong, then what was checked, then the verdict."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from fitspec.clauses import CLAUSES
from fitspec.reports import repeating
from fitspec.reports.text import contrast, counted, printable, trimmed, value
from fitspec.results import Report, Result

WIDTH = 100
LONGEST_REPRODUCTION = 2000  # characters


def render(report: Report) -> str:
    if report.error is not None:
        return printable(f"{report.target}: unloadable: {report.error}")
    broken = [r for r in report.results if r.status in ("fail", "fragile") and r.known is None]
    shown = {(r.id, r.subject) for r in broken}
    roots = sorted((r for r in broken if r.follows not in shown), key=lambda r: r.status)
    blocks = [failure(r, report, brief=r.status == "fragile" and not _singled_out(r, report)) for r in roots]
    blocks += [_lines(block) for block in _undecided(report)]
    return "\n\n".join([*blocks, _lines([*_overview(report), *notices(report), verdict(report)])])


def failure(result: Result, report: Report | None = None, *, brief: bool = False) -> str:
    """One broken clause. With its report, also the clauses that it breaks and how to repeat it."""
    clause = CLAUSES[result.id]
    lines = [_heading(result.status, result.id, result), f"  {clause.statement}"]
    if clause.formula and not brief:
        from fitspec.reports.maths import readable

        lines[-1] = f"  {clause.statement.removesuffix('.')}:  {readable(clause.formula)}"
    if result.counterexample and not brief:
        inputs = [f"{name} = {value(item)}" for name, item in result.counterexample.items()]
        lines += _side_by_side(inputs, "   ")
    if result.message:
        lines.append(f"  {result.message}")
    if result.got is not None or result.expected is not None:
        got, expected = contrast(result.got, result.expected)
        values = [f"got {got}", f"expected {expected}"][: 1 if result.expected is None else 2]
        lines += _side_by_side(values, ", ")
    if result.diagnosis:
        lines += _wrapped(f"Cause: {result.diagnosis}", "  ")
    if report:
        lines += _consequences(result, report)
        lines += [] if brief else _reproduction(result, report)
        lines.append(f"  Again: {repeating.command(report, result.id)}")
    return _lines(lines)


def verdict(report: Report) -> str:
    counts = Counter("known to fail" if r.known is not None else r.status for r in report.results)
    statuses = ("fail", "known to fail", "fragile", "undecided", "pass")
    tally = ", ".join(f"{counts[status]} {status}" for status in statuses if counts[status])
    if not tally:
        tally = "nothing could be checked"
        if not report.bindings and not report.options.only:
            tally += "; say what a function is with --bind OPERATION=NAME"
    if report.verdict == "fails" and not counts["fail"]:
        tally += "; a required operation is missing" if report.missing else "; under --strict"
    return f"{report.target}: {report.verdict} ({tally})"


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


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _heading(status: str, title: str, result: Result) -> str:
    return f"{f'{status.upper()} {title}':<56}  {f'{result.location}  {result.subject}'.strip()}".rstrip()


def _side_by_side(parts: list[str], separator: str) -> list[str]:
    together = separator.join(parts)
    return [f"  {part}" for part in ([together] if len(together) < WIDTH else parts)]


def _consequences(result: Result, report: Report) -> list[str]:
    broken = [r for r in report.results if r.follows == (result.id, result.subject) and r.known is None]
    names = [r.id if r.subject == result.subject else f"{r.id} in {r.subject}" for r in broken]
    return _wrapped(f"It also breaks: {trimmed(names)}", "  ") if names else []


def _reproduction(result: Result, report: Report) -> list[str]:
    lines = repeating.reproduction(result, report)
    if sum(map(len, lines)) > LONGEST_REPRODUCTION and result.id not in report.options.only:
        return ["  The reproduction is long: repeat this clause alone to see it."]
    title = "Send it:" if report.kind == "program" else "Reproduce:"
    return [f"  {title}", *(f"    {line}" for line in lines)] if lines else []


def _undecided(report: Report) -> Iterator[list[str]]:
    groups = defaultdict(list)
    for result in report.results:
        if result.status == "undecided" and result.known is None:
            groups[result.subject, result.message].append(result)
    for (_, message), group in groups.items():
        first, several = group[0], len(group) > 1
        title = counted(len(group), "clause") if several else first.id
        ids = _wrapped(trimmed((r.id for r in group), 4), "  ") if several else []
        yield [_heading("undecided", title, first), *_wrapped(message, "  "), *ids]


def _overview(report: Report) -> Iterator[str]:
    if operations := dict.fromkeys(binding.operation for binding in report.bindings):
        yield from _wrapped(f"Checked: {', '.join(operations)}")
    for b in report.bindings:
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
        yield from _wrapped(f"{trimmed(ids, 1)}: {message}")
    if report.left_out:
        yield from _wrapped(f"Left out: {trimmed(report.left_out, 4, '; ')}")
    reasons = defaultdict(list)
    for name, reason in report.unchecked.items():
        reasons[reason].append(name)
    for reason, names in reasons.items():
        yield from _wrapped(f"Not checked: {trimmed(names)} ({reason})")
