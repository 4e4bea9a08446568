from pathlib import Path

import pytest

from fitspec import settings
from fitspec.errors import Misuse

PROJECT = """
[tool.fitspec]
targets = ["src/modèle.py", "sklearn.linear_model:Ridge"]
seed = 3
only = ["logistic"]
set = { rate = 0.1, steps = 5 }

[tool.fitspec.known-failures]
"logistic.sigmoid.saturates" = "scores stay below 30, d'après Zoé"

[tool.fitspec.target."src/modèle.py"]
set = { steps = 9 }
"""


@pytest.mark.parametrize("saved", [PROJECT, "\ufeff" + PROJECT, PROJECT.replace("\n", "\r\n")])
def test_layers_from_a_folder_below_the_file(write, monkeypatch, saved):
    write("pyproject.toml", saved.encode())
    monkeypatch.chdir(write("src/modèle.py", "").parent)
    project = settings.read(Path.cwd())
    assert project.targets == ["modèle.py", "sklearn.linear_model:Ridge"]
    own = project.options("./modèle.py", {"seed": 0, "only": (), "full": None, "set": {"rate": 1}})
    assert (own.seed, own.only, own.set) == (0, ("logistic",), {"rate": 1, "steps": 9})
    assert own.known_failures == {"logistic.sigmoid.saturates": "scores stay below 30, d'après Zoé"}
    assert project.options(project.targets[1], {}).set == {"rate": 0.1, "steps": 5}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[tool.fitspec]\ntarges = []", "unknown key, 'targes'; did you mean targets"),
        ("[tool.fitspec.target.a]\nsede = 1", "unknown key, 'sede'"),
        ("[tool.fitspec]\ntargets = 'a.py'", "targets must be a list of strings"),
        ("[tool.fitspec]\nseed = true", "seed must be a whole number"),
        ("[tool.fitspec.known-failures]\nlinear.fit = 'why'", "in quotes"),
        ("[tool.fitspec.known-failures]\nlinear = ' '", "needs a reason"),
        ("[tool]\nfitspec = 1", "must be a table"),
        ("[tool.fitspec", "cannot be read"),
        (PROJECT.encode("cp1252"), "not UTF-8"),
        (PROJECT.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_in_the_file_is_named(write, content, cause):
    with pytest.raises(Misuse, match=rf"pyproject\.toml.*{cause}"):
        settings.read(write("pyproject.toml", content).parent)


@pytest.mark.parametrize(
    ("source", "known", "options", "status", "said"),
    [
        ("wrong", "logistic.sigmoid", [], 0, "Known failure: logistic.sigmoid.matches-formula: later"),
        ("wrong", "logistic.sigmoid.saturates", [], 1, "FAIL logistic.sigmoid.matches-formula"),
        ("right", "logistic.sigmoid.saturates", [], 0, "Now passes: logistic.sigmoid.saturates"),
        ("right", "logistic.sigmoid.saturates", ["--strict"], 1, "Now passes"),
        ("fragile", "logistic.sigmoid", ["--strict", "--only", "*.matches-formula"], 0, "conforms"),
        ("right", "logistic.sigmoid.saturate5", [], 2, "known failures: no clause matches"),
    ],
)
def test_known_failures(write, check, code, source, known, options, status, said):
    write("model.py", getattr(code, source) + code.accuracy)
    write("pyproject.toml", f'[tool.fitspec]\ntargets = ["model.py"]\nknown-failures."{known}" = "later"')
    run = check(*options)
    assert (run.returncode, said in run.stdout + run.stderr) == (status, True), run.stdout
