"""Running code beside a target in the caller's process."""

import random
import warnings

import numpy as np
import pytest

from fitspec.errors import Raised, Stopped, Undecided, Unloadable, Unwritten
from fitspec.targets.local import LocalHost


class Model:
    def __init__(self, rate=0.1):
        self.rate, self.batches = rate, iter([1, 2])

    def fit(self, X):
        self.total = X.sum()
        return self

    @property
    def coef_(self):
        return 2 * self.total


class Slotted:
    __slots__ = ("unset", "w")

    def __init__(self):
        self.w = (1, 2)


def rude(X):
    print("training")
    warnings.warn("careful", stacklevel=1)
    warnings.simplefilter("error")
    np.set_printoptions(precision=1)
    X[0] = np.float64(1) / 0
    np.seterr(all="raise")
    return random.random(), float(np.random.rand())


def test_a_call_leaves_no_trace(capsys):
    def settings():
        generators = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
        return generators, np.geterr(), np.get_printoptions(), list(warnings.filters)

    X, before = np.zeros(1), settings()
    with warnings.catch_warnings(action="error"):
        LocalHost(rude).run("target.rude(X)", {"X": X})
    assert (settings(), X[0], capsys.readouterr().out) == (before, 0, "")


def test_the_seed_decides_the_draws():
    host = LocalHost(rude)
    first, again, other = (host.run("result = target.rude([0])", {}, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert not set(first) & set(other)


def test_names_last_and_results_do_not_change_later():
    host = LocalHost(Model)
    first = host.run("result = kept = np.zeros(1)", {})
    assert host.run("kept += 1", {}) is None
    assert (first, host.run("result = kept", {})) == (0, 1)


def test_a_configured_instance_is_copied():
    model = Model(rate=3)
    host = LocalHost(model)
    assert (host.inventory.selected, host.inventory.classes["Model"].parameters) == ("Model", ())
    assert host.run("target.Model().rate = 5; result = target.Model().rate", {}) == model.rate == 3


def test_describe_gives_methods_and_state():
    code = "m = target.Model().fit(X); result = describe(m, ['coef_', 'nothing']), list(m.batches)"
    description, batches = LocalHost(Model).run(code, {"X": np.ones(2)})
    assert list(description["methods"]) == ["fit"]
    assert description["state"].keys() == {"rate", "batches", "total", "coef_"}
    assert (description["state"]["coef_"], batches) == (4, [1, 2])


@pytest.mark.parametrize(
    ("value", "state"), [("None", {}), ("{'a': 1}", {}), ("(1, 2)", {}), ("target.Slotted()", {"w": [1, 2]})]
)
def test_describe_takes_anything(value, state):
    assert LocalHost(Slotted).run(f"result = describe({value})", {}) == {"methods": {}, "state": state}


def unwritten():
    raise NotImplementedError


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda: np.mat([1]), Raised, r"^AttributeError: `np.mat` was removed .* \(test_local.py:\d+\)$"),
        (lambda: np.linalg.inv(np.zeros((1, 1))), Raised, r"Singular matrix \(test_local.py:\d+\)"),
        (lambda: exit(3), Raised, "exited with 3"),
        (lambda: input("Rate? "), Stopped, "waits for input"),
        (lambda: np.ones(2**57), Stopped, "out of memory"),
        (lambda: __import__("not_installed"), Undecided, "module not_installed .* Install it"),
        (lambda: np.load("no such data.npy"), Undecided, "needs the file no such data.npy"),
        (unwritten, Unwritten, "NotImplementedError"),
    ],
)
def test_each_failure_has_its_meaning(function, error, message):
    with pytest.raises(error, match=message):
        LocalHost({"f": function}).run("target.f()", {})


def test_data_is_not_a_target():
    with pytest.raises(Unloadable, match="not a module, class, function or estimator"):
        LocalHost([1, 2])
