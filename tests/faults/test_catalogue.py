"""Every catalogued mistake is caught and named, and every clause catches one."""

import subprocess
import sys
from functools import cache

import pytest

from fitspec.clauses import CLAUSES
from fitspec.faults import FAULTS, building
from fitspec.operations import CHAPTERS, OPERATIONS
from fitspec.options import Options
from fitspec.runner import Session
from fitspec.targets.local import LocalHost

QUICK = [clause for clause in CLAUSES.values() if not clause.full]
# Three classes take longest, and add nothing to a mistake that two classes show.
BINARY = [clause for clause in QUICK if not clause.id.startswith("softmax.fit")]
# For clauses that are slow, or that few mistakes break: the mistake to try.
PREY = {
    "mnist.sgd": "returns-inside-the-loop",
    "mnist.fit": "wrong-sign",
    "softmax.fit.probabilities": "normalised-sigmoids",
    "softmax.fit.scores": "query-scaled-by-itself",
    "softmax.fit.labels": "least-likely-label",
    "softmax.fit.penalty": "penalty-gradient-ignored",
    "logistic.fit.keeps-its-digits": "weights-rounded",
    "softmax.fit": "gradient-computed-once",
    "logistic.fit.matches-scikit-learn": "gradient-computed-once",
}


def open_session(target):
    return Session("fault", LocalHost(target), Options(unshrunk=frozenset(CLAUSES)))


@cache
def session_of(fault):
    return open_session(fault.build())


def broken(report):
    return [result for result in report.results if result.status in ("fail", "fragile")]


def test_the_catalogue_covers_every_operation():
    assert len({fault.name for fault in FAULTS}) >= 40
    assert {fault.operation for fault in FAULTS} == set(OPERATIONS)
    assert len({(fault.name, fault.operation) for fault in FAULTS}) == len(FAULTS)
    assert len({(fault.name, fault.cause) for fault in FAULTS}) == len({fault.name for fault in FAULTS})


def test_registering_imports_nothing_heavy():
    heavy = {"scipy", "jax", "sklearn", "fitspec_reference"}
    code = f"import sys, fitspec.faults; sys.exit(sorted({heavy} & set(sys.modules)) or 0)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "target", [*map(building.build, OPERATIONS), building.Solver], ids=lambda t: t.__name__
)
def test_with_no_twist_it_is_correct(target):
    report = open_session(target).report()
    assert report.verdict == "conforms"
    assert not broken(report)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.name}:{fault.operation}")
def test_each_mistake_is_caught_and_named_once(fault):
    found = broken(session_of(fault).report(BINARY)) or broken(session_of(fault).report(QUICK))
    own = [(result.fault, result.diagnosis) for result in found if not result.follows]
    assert own == [(fault.name, f"{fault.cause} {fault.fix}")]


def with_fixed_settings(fault):
    """With steps to set, a low accuracy on MNIST is undecided, since it may only have stopped early."""

    class LogisticRegression(fault.build()):
        learning_rate, steps, l2 = (property(lambda self, value=value: value) for value in (0.1, 1, 0.0))

        def __init__(self):
            pass

    return open_session(LogisticRegression)


def beside_its_loss(fault):
    loss = building.build(fault.operation.replace("gradient", "loss"))
    return open_session({function.__name__: function for function in (loss, fault.build())})


@pytest.mark.parametrize(
    "clause", sorted(CLAUSES.values(), key=lambda c: CHAPTERS.index(c.chapter)), ids=lambda c: c.id
)
def test_each_clause_catches_a_mistake(clause):
    prey = next((name for start, name in PREY.items() if clause.id.startswith(start)), None)
    faults = [f for f in FAULTS if f.operation == clause.operation and prey in (None, f.name)]
    special = {"mnist.fit": with_fixed_settings, "own-loss": beside_its_loss}
    opened = next((way for part, way in special.items() if part in clause.id), session_of)
    assert any(broken(opened(fault).report([clause])) for fault in faults)
