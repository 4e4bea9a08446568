"""Reaching the definitions of files as people write them."""

import json

import pytest

from fitspec.errors import Raised, Undecided, Unloadable
from fitspec.targets.loading import load

DOUBLE = "def f(x):\n    return 2 * x\n"


def call(host, code="target.f(1)"):
    return host.run(f"result = {code}", {})


def test_driver_code_is_not_run(start, tmp_path):
    host = start("""
        import numpy as np, not_installed
        import matplotlib.pyplot as plt
        RATE = np.sqrt(4)
        def f(x: not_installed.Array):
            return RATE * x
        def train():
            while True: pass
        data = np.loadtxt("missing.csv")
        open("ran", "w").close()
        theta = train()
        plt.show()
        if __name__ == "__main__":
            RATE = 7
    """)
    assert call(host) == 2
    assert host.inventory.left_out == (
        "line 1: import not_installed (not installed)",
        "line 2: import matplotlib.pyplot as plt (not needed)",
        "lines 8-13: driver code",
    )
    assert [path.name for path in tmp_path.iterdir()] == ["model.py"]


@pytest.mark.parametrize(
    "setup",
    [
        "try:\n    from not_installed import K\nexcept ImportError:\n    print('slow')\n    K = 2",
        "T = {}\nT['k'] = 1\nT.update(k=2)\nK = T['k']",
        "T = []\nfor i in range(3):\n    T.append(i)\nK = T[-1]",
        "def init():\n    global K\n    K = 2\ninit()",
        "class C: pass\nC.k = 2\nK = C.k",
        "T = []\ndef note(g): T.append(g)\n@note\ndef a(): pass\nnote(a)\nK = len(T)",
        "def load_k(): return 2\nK = load_k()",
        "import os\nos.environ['K'] = '2'\nK = int(os.getenv('K'))",
        "K = 1\nif K:\n    K += 1",
        "1 / 0\nraise SystemExit\nK = 2",
    ],
)
def test_what_definitions_depend_on_is_run(start, setup):
    assert call(start(f"{setup}\ndef f(x): return K * x")) == 2


def test_library_settings_are_kept(start):
    host = start("""
        import jax, jax.numpy as jnp
        jax.config.update("jax_enable_x64", True)
        def f(x): return jnp.ones(x)
    """)
    assert call(host).dtype == "float64"


@pytest.mark.parametrize(
    ("setup", "name", "why"),
    [
        ("K = len(open('data.csv').read())", "K", "line 1: driver code"),
        ("K = 0\nfor i in range(10**9):\n    K += 1", "K", "lines 2-3: driver code"),
        ("K = [0]\nwhile True:\n    K[0] += 1", "K", "lines 2-3: driver code"),
        ("K = 0\nK = 1 / K", "K", "ZeroDivisionError"),
        ("if __name__ == '__main__':\n    K = 2", "K", "driver code"),
        ("from not_installed import abs", "abs", "not installed"),
        ("from not_installed import *", "K", "not installed"),
        ("from helpers import *", "K", "helpers.py line 1: driver code"),
        ("import helpers", "helpers.K", "line 1: driver code"),
    ],
)
def test_nothing_stands_in_for_what_was_left_out(start, write, setup, name, why):
    write("helpers.py", "K = float(input())")
    with pytest.raises(Undecided, match=f"needs `{name.rpartition('.')[2]}` .*model.py.*{why}"):
        call(start(f"{setup}\ndef f(x): return {name}"))


def test_a_misspelt_name_is_the_targets_own_error(start):
    with pytest.raises(Raised, match=r"NameError: name 'kk' is not defined \(model.py:2\)"):
        call(start("k = input()\ndef f(x): return kk"))


def test_a_function_survives_its_drivers_variables(start):
    host = start("""
        costs = []
        def f(x):
            for _ in range(x): costs.append(2)
            return costs[-1]
        f(1000)
        f = f(1)
    """)
    assert call(host) == 2


def test_a_selected_instance_is_taken_before_its_training(start):
    source = """
        class Model:
            def __init__(self, k): self.k = k
            def fit(self): self.k = 0
        tuned = Model(2)
        tuned.fit()
    """
    assert call(start(source, "model.py:tuned"), "target.tuned().k") == 2


@pytest.mark.parametrize(
    ("spec", "importer", "helper"),
    [
        ("my work/model.py", "from helpers import K", "my work/helpers.py"),
        ("my work/model.py", "from .helpers import K", "my work/helpers.py"),
        ("a/b.1/model.py", "from ..tools.helpers import K", "a/tools/helpers.py"),
        ("x/a/b/model.py", "from a.tools.helpers import K", "x/a/tools/helpers.py"),
        ("a/b/model.py", "import sys\nsys.path.append('../lib')\nfrom helpers import K", "a/lib/helpers.py"),
        ("a/model.py", "from src.helpers import K", "src/helpers.py"),
        ("broken/model.py", "from broken.helpers import K", "broken/helpers.py"),
        ("unparsable/model.py", "from .helpers import K", "unparsable/helpers.py"),
    ],
)
def test_the_users_other_files_are_loaded_the_same_way(start, write, tmp_path, spec, importer, helper):
    write("broken/__init__.py", "import not_installed\nfrom .gone import *\nfrom .model import f")
    write("unparsable/__init__.py", "print 'hello'")
    write(helper, "import not_installed\nK = 2\nwhile True: pass")
    write(spec, f"{importer}\ndef f(x): return K * x")
    assert call(start(spec=spec)) == 2
    assert not list(tmp_path.rglob("__pycache__"))


def test_a_package_on_the_path_gets_no_cache(start, write, tmp_path, monkeypatch):
    write("src/pkg/__init__.py", "from .core import f")
    write("src/pkg/core.py", DOUBLE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "src"))
    assert call(start(spec="pkg")) == 2
    assert not list(tmp_path.rglob("__pycache__"))


def test_a_sibling_can_be_imported_inside_a_function(start, write):
    write("helpers.py", "K = 2")
    assert call(start("def f(x):\n    import helpers\n    return helpers.K")) == 2


@pytest.mark.parametrize("spec", ["pkg", "pkg/", "pkg.core", "pkg.core:f", "pkg/core.py"])
def test_packages(start, write, spec):
    write("pkg/__init__.py", "from .core import f")
    write("pkg/core.py", DOUBLE)
    assert list(start(spec=spec).inventory.functions) == ["f"]


@pytest.mark.parametrize("name", ["statistics", "scipy"])
def test_a_file_named_like_a_library_does_not_replace_it(start, write, name):
    path = write(f"{name}.py", f"import {name}\ndef f(x): return {name}.__file__")
    assert call(start(spec=path)) != str(path)


def test_notebooks(start, write):
    cells = [
        "%matplotlib inline\n!pip install x\nimport numpy as np\nnp.sum?\nfiles = !ls",
        "def f(x): return 0",
        "%%bash\nK=5",
        "def broken(:",
        "%%time\nK = (5\n% 3)",
        "def f(x):\n    return K * x\ndef g(): return broken()\ndef h(): return 1 / 0",
    ]
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    write(
        "work.ipynb", "\ufeff" + json.dumps({"cells": [{"cell_type": "markdown", "source": "# Hi"}, *cells]})
    )
    host = start(spec="work.ipynb")
    assert call(host) == 2
    assert host.inventory.functions["f"].location == "work.ipynb cell 7:1"
    with pytest.raises(Undecided, match="cell 5: syntax error"):
        call(host, "target.g()")
    with pytest.raises(Raised, match=r"\(work.ipynb cell 7:4\)"):
        call(host, "target.h()")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffdef f():\r\n    return 'é'\r\n".encode(),
        "# coding: latin-1\ndef f(): return 'é'".encode("latin-1"),
    ],
)
def test_encodings_and_paths(write, content):
    assert load(write("mes données/modèle v1.2.py", content)).f() == "é"


def test_load_sees_the_files_as_they_are_now(write):
    for k in (1, 2):
        write("helpers.py", f"K = {k}")
        assert load(write("model.py", "from helpers import K\ndef f(): return K")).f() == k


@pytest.mark.parametrize(
    ("spec", "content", "message"),
    [
        ("gone.py", "", "no such file: gone.py"),
        ("gone.module", "", "no file, folder or module is named gone.module"),
        (".", "", "has no __init__.py"),
        ("model.py", "x = 1\ndef f(:", r"SyntaxError: .* \(model.py:2\)"),
        ("model.py", "return 1", r"SyntaxError: .* \(model.py:1\)"),
        ("model.py", b"\n\n\xe9 = 1", "not Python source: UnicodeDecodeError"),
        ("model.ipynb", "{", "not a Jupyter notebook"),
        ("model.py:cots", "def cost(): pass", r"does not define cots; did you mean cost\?"),
        ("model.py:K", "K = 1", "not a function, class or estimator"),
        ("model.py:A", "import gone\nclass A(gone.B): pass", "A was left out at line 2.*not installed"),
    ],
)
def test_what_cannot_be_loaded_names_its_cause(start, write, spec, content, message):
    write("model.ipynb", content)
    with pytest.raises(Unloadable, match=message):
        _ = start(content, spec).inventory
