"""Only statements that do nothing but draw are taken out of a function."""

import ast

import pytest

from fitspec.targets import plotting


def left(body):
    tree = ast.parse(f"def f(self, x):\n    {body}")
    plotting.remove(tree)
    return "; ".join(map(ast.unparse, tree.body[0].body))


def test_a_figure_and_what_is_drawn_on_it_go():
    assert left("fig, (a, b) = plt.subplots(2); x += 1; a.plot(x); plt.show()") == "pass; x += 1; pass; pass"


@pytest.mark.parametrize(
    "body",
    [
        "fig = plt.figure(); return fig",
        "self.figure = plt.figure()",
        "plt.plot(self.train(x))",
        "global fig; fig = plt.figure()",
        "data = sns.load_dataset('iris'); x = len(data)",
    ],
)
def test_what_other_code_depends_on_stays(body):
    assert left(body) == body
