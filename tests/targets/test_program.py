"""Programs that speak the line protocol, well and badly."""

import json
import shlex
import sys
from contextlib import ExitStack, closing

import numpy as np
import pytest

from fitspec.errors import Raised, Stopped, Unloadable, Unwritten
from fitspec.targets.host import Parameter
from fitspec.targets.program import Program

SERVER = """
import json, sys, time
def answer(result): print(json.dumps({"result": result}))
for line in sys.stdin:
    op, args = json.loads(line).values()
    if op == "describe": answer(%r)
    else: %s
"""


@pytest.fixture
def serve(write):
    with ExitStack() as programs:

        def serve(action, operations=("sigmoid",), **description):
            file = write("my server.py", SERVER % ({"operations": list(operations), **description}, action))
            return programs.enter_context(closing(Program(shlex.join([sys.executable, "-u", str(file)]))))

        yield serve


def test_numbers_travel_in_the_declared_precision(serve):
    program = serve("answer([*args['z'], None])", precision="float32")
    result = program.run("result = target.sigmoid(z)", {"z": np.array([1, np.nan, -np.inf])})
    np.testing.assert_array_equal(result, np.float32([1, np.nan, -np.inf, np.nan]), strict=True)
    assert program.last_requests == ['{"op": "sigmoid", "args": {"z": [1.0, "NaN", "-Infinity"]}}']


def test_an_option_is_offered_only_if_declared(serve):
    program = serve(
        "answer(args['l2'])", ["logistic_loss", "softmax_loss"], options={"logistic_loss": {"l2": 0}}
    )
    functions = program.inventory.functions
    assert [p.name for p in functions["softmax_loss"].parameters] == ["W", "X", "y"]
    assert functions["logistic_loss"].parameters[-1] == Parameter("l2", False, 0)
    assert program.run("result = target.logistic_loss([1], [[1]], [1], l2=3)", {}) == 3


def test_row_numbers_are_integers(serve):
    ((train, test),) = serve("answer([[[0, 1.0], [2]]])", ["kfold"]).run("result = target.kfold(3, 1)", {})
    assert (train.tolist(), test.dtype) == ([0, 1], int)


def test_an_estimator_gets_its_own_fit_back(serve):
    action = "answer({'coef': [args['steps']], 'id': 9} if 'fit' in op else [args['model']['id']])"
    operations = ["LinearRegression.fit", "LinearRegression.predict"]
    program = serve(action, operations, options={"LinearRegression": {"steps": 5}})
    assert program.inventory.classes["LinearRegression"].parameters == (Parameter("steps", False, 5),)
    code = "m = target.LinearRegression(steps=2).fit([[1]], [1]); result = m.coef_, m.predict([[1]])"
    for _ in range(2):
        assert program.run(code, {}) == [2, 9]
    assert [json.loads(line)["op"] for line in program.last_requests] == operations


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        ("print('debug')", Raised, "sent 'debug', not one line"),
        ("print([0.5])", Raised, r"sent '\[0.5\]', not one line"),
        ("answer([[1], [1, 2]])", Raised, r"\[\[1\], \[1, 2\]\].*expected a list of numbers"),
        ("answer(0.5)", Raised, "0.5.*expected a list of numbers"),
        ("answer(['one'])", Raised, "one.*expected a list of numbers"),
        ("print(json.dumps({'error': 'singular'}))", Raised, "singular"),
        ("print(json.dumps({'error': 'Not implemented'}))", Unwritten, "Not implemented"),
        ("sys.exit('out of luck')", Raised, "sent nothing, and exited with status 1.*out of luck"),
        ("print('{', end=''); time.sleep(60)", Stopped, "sent '{' and no line end.*--timeout"),
        ("sys.stdout.write('x' * 2**27)", Raised, "at most 64 MiB"),
    ],
)
def test_a_bad_answer_is_shown_and_the_next_call_works(serve, action, error, message):
    program = serve(f"exec({action!r}) if args['y'] else answer([1])", ["least_squares"])
    with pytest.raises(error, match=message):
        program.run("target.least_squares([[1]], [1])", {}, patience=0.05 if error is Stopped else 1)
    assert program.run("result = target.least_squares([], [])", {}) == 1


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"operations": ["sigmod"]}, r"did you mean sigmoid\?.*it sent"),
        ({"operations": ["LinearRegression.predict"]}, "must list LinearRegression.fit"),
        ({"precision": "double"}, "float32.*it sent .*double"),
        ({"options": {"sigmoid": {"l2": 0}}}, "sigmoid cannot have an option named 'l2'"),
        ({"options": ["l2"]}, '"options" must map'),
    ],
)
def test_a_bad_description_is_unloadable(serve, description, message):
    with pytest.raises(Unloadable, match=message):
        _ = serve("pass", **description).inventory


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("no-such-program", "cannot start 'no-such-program': No such file"),
        ("node 'open", "No closing quotation"),
        ("", "cannot start"),
        ("echo Usage", "sent 'Usage'"),
        (shlex.join([sys.executable, "gone.py"]), "exited with status 2.*gone.py"),
    ],
)
def test_a_program_that_does_not_start(command, message):
    with pytest.raises(Unloadable, match=message):
        _ = Program(command).inventory
