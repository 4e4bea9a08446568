import textwrap
import types

import numpy as np
import pytest

import fitspec


def right(z):
    return np.exp(-np.logaddexp(0, -z))


def sigmoid(z):
    return right(-z)


def test_every_kind_of_object(write, code):
    module = types.ModuleType("mine")
    exec(code.line, vars(module))
    only = "linear.fit.scores-follow-coefficients"
    for target in (module, module.Line, module.Line(), write("model.py", code.line), "model.py:Line"):
        assert fitspec.check(target, only=only).verdict == "conforms"
    assert fitspec.check(module.Line(forgetful=True), only=only).verdict == "fails"
    assert fitspec.check(module.Line, only=only, set={"forgetful": True}).verdict == "fails"
    assert fitspec.check({"sigmoid": right}).verdict == "conforms"
    assert fitspec.check(right, bind={"sigmoid": "right"}).verdict == "conforms"
    assert fitspec.check(3).verdict == fitspec.check("missing.py").verdict == "unloadable"


def test_a_report_is_true_only_if_the_target_conforms():
    assert fitspec.check({"sigmoid": right})
    assert not fitspec.check({"sigmoid": right}, require="softmax")
    assert not fitspec.check(sigmoid)
    assert not fitspec.check({})


def test_a_report_shows_itself_with_code_that_runs():
    report = fitspec.check(sigmoid, seed=2)
    assert "logistic.sigmoid.matches-formula" in report._repr_html_()
    script, again = repr(report).split("\n\n")[0].split("Reproduce:\n")[1].split("\n  Again: ")
    names = {"sigmoid": sigmoid}
    exec(textwrap.dedent(script), names)
    failure = next(result for result in report.results if result.status == "fail")
    assert names["result"] == pytest.approx(failure.got)
    assert eval(again, names).results == (failure,)


def test_a_known_failure_is_not_shrunk():
    def calls(**options):
        seen = []
        fitspec.check({"sigmoid": lambda z: seen.append(z) or right(z) * (np.size(z) < 3 or 2)}, **options)
        return len(seen)

    assert calls(known_failures={"logistic.sigmoid": "later"}) < calls()


@pytest.mark.parametrize("option", [{"only": "nothing"}, {"set": {"nothing": 1}}, {"require": ["nothing"]}])
def test_an_option_that_names_nothing_raises(option):
    with pytest.raises(ValueError, match="nothing"):
        fitspec.check(sigmoid, **option)


def test_the_callers_settings_are_untouched(python):
    script = """
        import os, random, sys, warnings
        import hypothesis, jax, numpy as np, scipy.optimize, sklearn.linear_model
        import fitspec

        def linear_gradient(theta, X, y):
            return X.T @ (X @ theta - y)

        def state():
            return (
                repr(hypothesis.settings.default), dict(jax.config.values), np.geterr(),
                np.get_printoptions(), list(warnings.filters), random.getstate(),
                np.random.get_state()[1].tolist(), dict(os.environ), list(sys.path), sys.stdout,
            )

        hypothesis.settings.register_profile("mine", max_examples=1, phases=[])
        hypothesis.settings.load_profile("mine")
        jax.numpy.zeros(1)
        np.seterr(all="raise")
        warnings.simplefilter("error")
        before = state()
        assert fitspec.check(linear_gradient).verdict == "fails"
        assert [old for old, new in zip(before, state()) if old != new] == []
    """
    run = python("-c", textwrap.dedent(script))
    assert (run.returncode, run.stderr) == (0, "")
