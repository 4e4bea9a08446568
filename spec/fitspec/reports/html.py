"""Reports as one page that needs no network and no script, or as a fragment for a notebook."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fitspec.clauses import CLAUSES
from fitspec.operations import CHAPTERS
from fitspec.reports import grades, maths, outline, repeating, terminal, text
from fitspec.results import EXIT_CODES, Report, Result

MOST_IN_FULL = 5  # targets; with more, each gets its first failures and no plots
MOST_FAILURES = 3  # for each of that many targets
LONGEST_TEXT = 600  # characters of any one message or name


def render(reports: Sequence[Report]) -> str:
    counts = Counter(report.verdict for report in reports)
    verdicts = {verdict: counts[verdict] for verdict in EXIT_CODES if counts[verdict]}
    most = None if len(reports) <= MOST_IN_FULL else MOST_FAILURES
    return _templates().get_template("page.html").render(reports=reports, verdicts=verdicts, most=most)


def fragment(report: Report) -> str:
    """The verdict and the failures, with styles that reach nothing else in the page."""
    return _templates().get_template("fragment.html").render(report=report)


def _chapters(report: Report) -> dict[str, list[Result]]:
    checked = [result for result in report.results if result.status != "absent"]
    chapters = {name: [r for r in checked if CLAUSES[r.id].chapter == name] for name in CHAPTERS}
    return {name: results for name, results in chapters.items() if results}


def _status(result: Result) -> str:
    return result.status if result.known is None else "known"


def _tally(results: Iterable[Result]) -> dict[str, int]:
    counts = Counter(map(_status, results))
    return {name: counts[name] for name in ("fail", "known", "fragile", "undecided", "pass") if counts[name]}


def _grounds(report: Report) -> str:
    """The line under the verdict."""
    counts = " · ".join(f"{count} {status}" for status, count in _tally(report.results).items())
    strictly = " · judged with --strict" * report.strict
    return report.error or report.unfinished or (counts or "nothing could be checked") + strictly


def _plot(picture: dict[str, Any]) -> Markup:
    from fitspec.reports import plots

    return Markup(plots.svg(picture))


def _shown(item: Any) -> Any:
    """Every value on its way into the page, which is then escaped: short, and free of control characters."""
    if isinstance(item, Markup) or not isinstance(item, str):
        return item
    return text.printable(item[:LONGEST_TEXT]) + "…" * (len(item) > LONGEST_TEXT)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("fitspec.reports"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        clauses=CLAUSES,
        titles=outline.TITLES,
        trimmed=text.trimmed,
        value=text.value,
        contrast=text.contrast,
        command=repeating.command,
        reproduction=repeating.reproduction,
        notices=terminal.notices,
        grounds=_grounds,
        failures=grades.failures,
        questions=grades.questions,
        chapters=_chapters,
        status=_status,
        tally=_tally,
        plot=_plot,
        formula=cache(lambda latex: Markup(maths.mathml(latex))),
        longest=LONGEST_TEXT,
    )
    return templates
