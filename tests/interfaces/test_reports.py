import csv
import io
import json
import math
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitspec import outputs
from fitspec.errors import Misuse
from fitspec.options import Options
from fitspec.reports import csv as gradebook
from fitspec.reports import json as document
from fitspec.reports import junit, table, terminal
from fitspec.results import Binding, Report, Result

FAILURE = Result(
    "logistic.sigmoid.matches-formula",
    "fail",
    subject="squash(z)",
    location="model.py:2",
    counterexample={"z": [1.0]},
    got=[math.nan, -math.inf],
    expected=[0.75],
    reproduction="z = np.array([1.0])\nprint(target.squash(z))",
    diagnosis="The sign of z is flipped.",
    fault="flipped-sign",
)
FOLLOWS = Result(
    "logistic.sigmoid.saturates", "fragile", "SHOULD", subject="squash(z)", follows=(FAILURE.id, "squash(z)")
)
REPORT = Report(
    "model.py",
    (FAILURE, FOLLOWS, Result("nist.fit.easy-sets", "pass", message="14 digits")),
    {"linear.fit.matches-exact-solution": "it is iterative"},
    (Binding("sigmoid", "squash(z)", "model.py:2", "squash(z)"),),
    {"plot": "its name is not that of an operation"},
    ("line 9: driver code",),
    options=Options(seed=4),
    missing=("softmax",),
)
UNLOADABLE = Report("gone.py", error="no such file: gone.py")
TEXT = st.text(st.characters() | st.sampled_from("\x1b\x00\r\n\t<&\"';,=+-@\u202e\ud800\uffff"), min_size=1)


def _saying(text):
    result = replace(
        FAILURE, message=text, subject=text, diagnosis=text, got=text, counterexample={text: text}
    )
    return [replace(REPORT, target=text, results=(result,), left_out=(text,)), Report(text, error=text)]


def _holds(whole, part):
    """Format 1 may gain keys, but may not lose or change one."""
    if isinstance(part, dict):
        return all(key in whole and _holds(whole[key], item) for key, item in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(_holds, whole, part))
    return whole == part


def test_format_1_is_kept():
    written = json.loads(document.render([REPORT, UNLOADABLE]), parse_constant=pytest.fail)
    assert _holds(written, json.loads(Path(__file__).with_name("format-1.json").read_text()))


def test_a_consequence_is_listed_under_its_cause_unless_that_is_known():
    assert "FRAGILE" not in terminal.render(REPORT)
    assert f"It also breaks: {FOLLOWS.id}" in terminal.render(REPORT)
    assert "FRAGILE" in terminal.render(replace(REPORT, results=(replace(FAILURE, known="later"), FOLLOWS)))


def test_close_values_are_shown_with_the_digits_that_differ():
    assert "got 1.00000001, expected 1" in terminal.failure(replace(FAILURE, got=1.00000001, expected=1.0))


def test_long_values_and_shared_doubts_are_brief():
    assert len(terminal.failure(replace(FAILURE, counterexample={"X": [[0.123] * 500] * 500}))) < 700
    doubts = tuple(Result(r.id, "undecided", message="it waits for input") for r in REPORT.results)
    assert terminal.render(Report("model.py", doubts)).count("it waits for input") == 1


@pytest.mark.parametrize(
    ("report", "failures", "errors"),
    [
        (REPORT, 2, 0),
        (replace(REPORT, strict=True, missing=()), 2, 0),
        (replace(REPORT, results=(FOLLOWS,), missing=()), 0, 0),
        (UNLOADABLE, 0, 1),
        (Report("empty.py"), 0, 1),
        (Report("slow.py", (FOLLOWS, replace(FAILURE, status="undecided"))), 0, 1),
    ],
)
def test_junit_is_green_only_if_the_target_conforms(report, failures, errors):
    root = ElementTree.fromstring(junit.render([report]))
    assert (int(root.get("failures")), int(root[0].get("errors"))) == (failures, errors)
    assert (failures + errors == 0) == (report.verdict == "conforms")


@given(TEXT)
def test_any_text_stays_text(text):
    reports = _saying(text)
    for printed in (*map(terminal.render, reports), table.render(reports)):
        assert printed.replace("\n", "").isprintable()
    assert len(ElementTree.fromstring(junit.render(reports).encode())) == 2
    assert json.loads(document.render(reports))["targets"][1]["error"] == json.loads(json.dumps(text))
    header, *rows = csv.reader(io.StringIO(gradebook.render(reports).encode().decode("utf-8-sig")))
    assert [len(row) for row in rows] == [len(header)] * 2


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "00123", "1-2", "a;=1", 'a;"=1'])
@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_is_a_formula_a_number_or_a_date(name, delimiter):
    _, *rows = csv.reader(io.StringIO(gradebook.render(_saying(name))), delimiter=delimiter)
    cells = [cell for row in rows for cell in row if cell not in ("0", "1")]
    assert not [cell for cell in cells if cell.lstrip(' "').startswith((*"=+-@0123456789",))]


def test_a_failed_write_keeps_the_old_file_and_writes_the_others(write, monkeypatch):
    old, real = write("grades.csv", "earlier"), Path.write_text

    def full_disk(path, text, **options):
        real(path, text[:20], **options)
        if text.startswith("\ufeff"):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full_disk)
    with pytest.raises(Misuse, match="No space left"):
        outputs.write({"csv": old, "json": Path("report.json")}, [REPORT])
    assert old.read_text() == "earlier"
    assert sorted(path.name for path in old.parent.iterdir()) == ["grades.csv", "report.json"]
