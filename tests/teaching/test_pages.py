"""The pages under spec/ say what the clauses say."""

import re
from pathlib import Path

import pytest

from fitspec.clauses import select
from fitspec.operations import OPERATIONS
from fitspec.reports import markdown

SPEC = Path(__file__).parents[2] / "spec"
PAGES = markdown.pages()


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_not_stale(name):
    written = (SPEC / name).read_text(encoding="utf-8")
    assert written == PAGES[name], "run: python -m fitspec.reports.markdown spec"


def test_no_page_or_figure_is_left_over():
    assert {path.name for path in SPEC.glob("*.md")} - {"errata.md"} == set(PAGES)
    assert {path.stem for path in (SPEC / "figures").iterdir()} == set(markdown.FIGURES)


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for file, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", PAGES[name]):
        assert (SPEC / file).exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[file], flags=re.M)
            assert anchor in [re.sub(r"[^\w-]", "", heading) for heading in headings]


@pytest.mark.parametrize("section", markdown.TUTORIAL, ids=lambda section: section.title)
def test_a_section_of_the_tutorial_lists_the_clauses_of_its_own_operations(section):
    assert {c.operation for c in select(section.prefixes.split())} == set(section.operations.split())


def test_the_tutorial_table_covers_every_operation():
    assert {name for section in markdown.TUTORIAL for name in section.operations.split()} == set(OPERATIONS)
