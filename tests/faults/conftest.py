import importlib.util
from textwrap import dedent

import pytest

from fitspec.clauses import CLAUSES
from fitspec.options import Options
from fitspec.runner import Session
from fitspec.targets.local import LocalHost


@pytest.fixture
def load(tmp_path):
    """Source code as a module. It comes from a file, since the checker reads what calls what."""

    def load(*sources):
        path = tmp_path / "model.py"
        path.write_text("\n".join(["import numpy as np", *map(dedent, sources)]), encoding="utf-8")
        spec = importlib.util.spec_from_file_location("model", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load


@pytest.fixture
def failures(load):
    """The results that fail or are fragile."""

    def failures(*sources, shrink=False):
        options = Options(unshrunk=frozenset(() if shrink else CLAUSES))
        report = Session("model.py", LocalHost(load(*sources)), options).report()
        return [result for result in report.results if result.status in ("fail", "fragile")]

    return failures


@pytest.fixture
def roots(failures):
    """The name of each function or class with a failure of its own, and the mistake that is named."""

    def roots(*sources):
        found = [result for result in failures(*sources) if not result.follows]
        return sorted(((result.subject.partition("(")[0], result.fault) for result in found), key=str)

    return roots
