"""The page that `--html` writes, in headless Chromium."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from fitspec.reports import html
from fitspec.results import Binding, Report, Result

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
MARKUP = "</title></code></pre><b id=made>\"'&amp;</b><script>document.title = 'ran'</script>"
SUMMED = """
def linear_gradient(theta, X, y):
    return X.T @ (X @ theta - y)

def linear_descent(theta, X, y, learning_rate, steps):
    for _ in range(steps):
        theta = theta - learning_rate * linear_gradient(theta, X, y)
    return theta
"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file offline. It must ask for nothing else and log no complaint."""
    context, noise = browser.new_context(offline=True), []

    def visit(path, width=1100):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("request", lambda request: request.url == path.as_uri() or noise.append(request.url))
        page.on("console", lambda message: noise.append(message.text))
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert noise == []


def written(folder, status, *arguments):
    command = [sys.executable, "-m", "fitspec", "check", *arguments, "--html", "report.html"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert run.returncode == status, run.stdout + run.stderr
    return folder / "report.html"


@pytest.fixture(scope="module")
def passing(tmp_path_factory):
    return written(tmp_path_factory.mktemp("passing"), 0, "--only", "linear", "--only", "polynomial")


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failing")
    (folder / "model.py").write_text(SUMMED)
    return written(folder, 1, "model.py")


def saved(folder, text):
    (path := folder / "page.html").write_text(text, encoding="utf-8")
    return path


def test_a_passing_page_opens_with_its_verdict_and_draws_its_plots(visit, passing):
    page = visit(passing)
    assert page.inner_text("body").startswith("Conforms")
    assert page.locator("article").count() == 0
    for name in ("The fitted line", "The linear loss by step", "Underfitting and overfitting"):
        box = page.get_by_role("img", name=name).locator("svg").bounding_box()
        assert box["width"] > 300 and box["height"] > 200


def test_a_chapter_opens_to_typeset_formulas(visit, passing):
    page = visit(passing)
    fraction = page.locator("tr", has_text="linear.loss.matches-formula").locator("mfrac")
    assert not fraction.is_visible()
    page.locator("summary", has_text="Linear regression").click()
    above, below = (part.bounding_box() for part in fraction.locator("> *").all())
    assert above["y"] + above["height"] <= below["y"]


def test_a_failing_page_shows_the_input_and_the_cause_on_its_first_screen(visit, failing):
    page = visit(failing)
    assert page.inner_text("body").startswith("Fails")
    failure = page.locator("article.fail").first
    assert "linear.gradient.matches-autodiff" in failure.inner_text()
    assert set(failure.locator("dt").all_inner_texts()) == {"theta", "X", "y", "got", "expected"}
    assert "1/m" in failure.locator(".cause").inner_text()
    assert failure.locator(".cause").bounding_box()["y"] < 800


def test_no_page_scrolls_sideways_on_a_phone(visit, passing, failing):
    for path in (passing, failing):
        page = visit(path, width=380)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.parametrize(
    "render",
    [lambda r: html.render([r]), lambda r: html.render([r, replace(r, error=MARKUP)] * 4), html.fragment],
    ids=["one", "many", "fragment"],
)
def test_text_from_the_target_stays_text(visit, tmp_path, render):
    texts = dict.fromkeys(["message", "subject", "location", "got", "reproduction", "diagnosis"], MARKUP)
    results = (
        Result("linear.loss.matches-formula", "fail", counterexample={MARKUP: MARKUP}, **texts),
        Result("linear.gradient.matches-autodiff", "undecided", **texts),
    )
    panel = {"x": [0, 1], "got": [0, 1], "expected": [0, 1], "axes": ["x", "y"]}
    report = Report(
        MARKUP,
        results,
        {"linear.fit.tutorial-line": MARKUP},
        (Binding("linear_loss", *[MARKUP] * 4),),
        {MARKUP: MARKUP},
        (MARKUP,),
        pictures={"line": {"title": "A line", "caption": "", "subject": MARKUP, "panels": [panel]}},
    )
    page = visit(saved(tmp_path, render(report)))
    assert page.locator("#made, script").count() == 0
    assert page.locator("article.fail .cause").first.inner_text().endswith(MARKUP)


def test_each_row_of_a_class_links_to_its_target(visit, tmp_path):
    reports = [Report(f"student{number}.py", error="invalid syntax") for number in range(40)]
    page = visit(saved(tmp_path, html.render(reports)))
    page.get_by_role("link", name="student27.py").click()
    assert "student27.py" in page.inner_text(":target")


def test_the_fragment_leaves_the_rest_of_a_notebook_alone(visit, tmp_path):
    notebook = "<h2>Notes</h2><p class=note><code>x</code></p><table><tr><td class=fail>1</table>"
    styles = """[...document.querySelectorAll('#notebook *')].map(getComputedStyle)
        .map(style => [style.font, style.color, style.margin, style.padding, style.opacity])"""
    before, after = (
        visit(saved(tmp_path, f"<div id=notebook>{notebook}</div>{extra}")).evaluate(styles)
        for extra in ("", html.fragment(Report("model", kind="object")))
    )
    assert before == after
