"""The JUnit XML report: a suite for each target, and a case for each clause."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fitspec.reports import outcomes
from fitspec.reports.text import printable
from fitspec.results import Report

_TAGS = {"failed": "failure", "undecided": "error", "tolerated": "skipped", "skipped": "skipped"}
_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(reports: Sequence[Report]) -> str:
    root = Element("testsuites", name="fitspec")
    root.extend([_suite(report) for report in reports])
    for element in (root, *root):
        element.attrib |= {total: str(len(element.findall(f".//{tag}"))) for total, tag in _TOTALS.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(report: Report) -> Element:
    suite = Element("testsuite", name=printable(report.target))
    for name, outcome, text in _cases(report):
        case = SubElement(suite, "testcase", classname=printable(report.target), name=printable(name))
        lines = [printable(line) for line in text.split("\n")]  # XML cannot hold control characters
        if outcome in _TAGS:
            message = lines[-1] if name == outcomes.WHOLE else " ".join(" ".join(lines[:2]).split())
            SubElement(case, _TAGS[outcome], message=message).text = "\n".join(lines)
    return suite


def _cases(report: Report) -> Iterator[tuple[str, outcomes.Outcome, str]]:
    yield outcomes.WHOLE, *outcomes.of_whole(report)
    seen = set()
    for result in report.results:
        if result.status != "absent":
            name = f"{result.id} {result.location} {result.subject}" if result.id in seen else result.id
            seen.add(result.id)
            yield name, *outcomes.of_result(result, report)
    for id, reason in report.inapplicable.items():
        yield id, "skipped", f"does not apply: {reason}"
