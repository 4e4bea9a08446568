import subprocess
import sys

import pytest

from fitspec.clauses import CLAUSES
from fitspec.errors import Misuse
from fitspec.explain import explain
from fitspec.faults import FAULTS


def flowed(text):
    return " ".join(text.split())


def test_the_list_names_every_clause():
    assert set(CLAUSES) <= set(explain(None).split())


def test_an_id_gives_the_statement_formula_reason_mistakes_and_source():
    clause = CLAUSES["linear.gradient.matches-autodiff"]
    text = flowed(explain(clause.id))
    assert text.count(clause.statement) == 1
    assert "∇J(θ) = Xᵀ(Xθ − y) / m" in text
    assert clause.why in text
    assert f"def {clause.check.__name__}(" in text
    causes = [fault.cause for fault in FAULTS if fault.operation == clause.operation]
    assert causes and all(cause in text for cause in causes)


def test_every_clause_can_be_explained():
    for id, clause in CLAUSES.items():
        assert clause.statement in flowed(explain(id))


@pytest.mark.parametrize("name", ["validation.kfold", "kfold"])
def test_a_prefix_or_an_operation_gives_its_clauses_and_its_mistakes_once(name):
    text = explain(name)
    assert {line for line in text.splitlines() if line in CLAUSES} == {
        id for id, clause in CLAUSES.items() if clause.operation == "kfold"
    }
    assert text.count("The usual mistakes") == 1


@pytest.mark.parametrize(("typed", "meant"), [("linear.gradiant", "linear.gradient"), ("sigmiod", "sigmoid")])
def test_a_mistyped_name_gets_a_suggestion(typed, meant):
    with pytest.raises(Misuse, match=rf"did you mean {meant}\?"):
        explain(typed)


def test_explaining_imports_nothing_heavy():
    code = "import sys, fitspec.explain as e; e.explain('linear'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"jax", "scipy", "sklearn", "hypothesis", "matplotlib"} & set(loaded.split())
