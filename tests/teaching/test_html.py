from fitspec.clauses import CLAUSES
from fitspec.reports import html
from fitspec.results import Report, Result


def failing(name):
    """Every clause broken on a large input, and none explained by another."""
    details = {
        "counterexample": {"X": [[0.123456789] * 50] * 50},
        "got": [1.0] * 999,
        "expected": [2.0] * 999,
    }
    return Report(name, tuple(Result(id, "fail", message="no " * 9999, **details) for id in CLAUSES))


def test_a_class_of_three_hundred_fits_in_a_few_megabytes_and_leaves_no_one_out():
    page = html.render([failing(f"student{number}.py") for number in range(300)])
    assert len(page.encode()) < 3_000_000
    assert all(f">student{number}.py</a>" in page for number in range(300))
    assert page.count(f"And {len(CLAUSES) - html.MOST_FAILURES} more") == 300


def test_an_unloadable_target_shows_why():
    page = html.render([Report("a.py", error="line 3: invalid syntax"), Report("b.py")])
    assert "unloadable: 1" in page
    assert "line 3: invalid syntax" in page
    assert "nothing could be checked" in page


def test_text_that_cannot_be_printed_or_encoded_is_spelled_out():
    assert rb"\x1b\udc80\u202e" in html.render([Report("a.py", error="\x1b\udc80\u202e")]).encode()


def test_a_known_failure_is_listed_with_its_reason_and_not_as_a_failure():
    known = Result("logistic.sigmoid.matches-formula", "fail", known="a table lookup")
    page = html.render([Report("a.py", (known, Result("linear.loss.matches-formula", "pass")))])
    assert "a table lookup" in page
    assert "<article" not in page


def test_the_fragment_is_light():
    passing = Report("model", tuple(Result(id, "pass") for id in CLAUSES), kind="object")
    fragment = html.fragment(passing)
    assert "Conforms" in fragment
    assert "<html" not in fragment
    assert len(fragment) < 6000
