import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from fitspec import submissions


def test_a_folder_of_files(write, check, code, verdicts):
    expected = {
        "broken": "unloadable",
        "crashing": "fails",
        "empty": "undecided",
        "fragile": "conforms",
        "hanging": "undecided",
        "right": "conforms",
        "wrong": "fails",
    }
    for name in expected:
        write(f"class/{name}.py", getattr(code, name))
    write("class/wrong too.py", code.wrong)
    write("class/Zoé.py", ("\ufeff# é\n" + code.right).replace("\n", "\r\n").encode())
    write("class/late.zip", "")
    write("class/a meddler.py", code.right.replace("return", "np.exp = None; return"))
    run = check("class", "--timeout", "1", "--jobs", "1", "--json", "report.json", "--csv", "grades.csv")
    expected |= {"wrong too": "fails", "Zoé": "conforms", "a meddler": "fails"}
    assert verdicts() == {f"class/{name}.py": verdict for name, verdict in expected.items()}
    assert (run.returncode, "late.zip" in run.stderr) == (1, True)
    assert run.stdout.split()[:3] == ["target", "verdict", "logistic"]
    assert run.stdout.partition("Most common mistakes")[2].splitlines()[1].split()[0] == "2"
    with open("grades.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["verdict"] for row in csv.DictReader(file)] == list(verdicts().values())


def test_a_folder_for_each_student(write, check, code, verdicts):
    for path, source in {
        "apart/a.py": code.right,
        "apart/src/b.py": code.accuracy,
        "apart/test_a.py": code.broken,
        "apart/.ipynb_checkpoints/a.py": code.wrong,
        "importing/a.py": code.wrong,
        "importing/b.py": "from a import sigmoid\n" + code.accuracy,
        "incomplete/a.py": code.right,
        "nothing/essay.txt": "",
        "unparsed/a.py": code.right + code.accuracy,
        "unparsed/b.py": code.broken,
    }.items():
        write(f"class/{path}", source)
    run = check("class", "--require", "sigmoid", "--require", "accuracy", "--json", "report.json")
    assert verdicts() == {
        "class/apart": "conforms",
        "class/importing": "fails",
        "class/incomplete": "fails",
        "class/nothing": "unloadable",
        "class/unparsed": "unloadable",
    }
    assert run.stdout.count("FAIL logistic.sigmoid.matches-formula") == 1
    assert "Again: fitspec check class/importing/a.py --only" in run.stdout
    assert "lacks accuracy, which is required" in run.stdout


def test_a_package_is_one_target_and_an_outsize_submission_is_refused(write):
    write("class/package/__init__.py", "")
    for number in range(submissions.MOST_FILES):
        write(f"class/package/part{number}.py", "")
    assert submissions.find("class/package:Model")[0][0].targets == ("class/package:Model",)
    (student,), _ = submissions.find("class")
    assert f"over {submissions.MOST_FILES} files" in student.combine([]).error


def test_an_option_that_one_target_lacks_is_ignored_there(write, check, code, verdicts):
    write("a.py", code.right)
    write("b.py", code.wrong.replace("sigmoid(z)", "f(z, gain)"))
    run = check("a.py", "b.py", "--bind", "sigmoid=f", "--set", "gain=1", "--json", "report.json")
    assert verdicts() == {"a.py": "conforms", "b.py": "fails"}
    assert "Ignored: --set gain names nothing in this target. (1 target)" in run.stdout
    assert "Ignored: --bind sigmoid=f" in run.stdout


@pytest.fixture
def stuck(write, code, tmp_path):
    """A run that has finished a.py and is waiting on b.py, with c.py still to come, and its processes."""
    write("a.py", code.wrong)
    write("b.py", code.hanging.replace("time.sleep", f"open({str(tmp_path / 'called')!r}, 'w'); time.sleep"))
    write("c.py", code.right)
    command = [sys.executable, "-m", "fitspec", "check", "a.py", "b.py", "c.py", "--jobs=1", "--timeout=200"]
    with subprocess.Popen([*command, "--json=report.json"], stdout=subprocess.DEVNULL) as process:
        while not os.path.exists("called"):
            assert process.poll() is None
            time.sleep(0.05)
        yield process, psutil.Process(process.pid).children(recursive=True)
        process.kill()


def _survivors(processes):
    _, alive = psutil.wait_procs(processes, timeout=2)
    return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_its_results_and_leaves_no_process(stuck, verdicts, number):
    process, descendants = stuck
    process.send_signal(number)
    assert process.wait() == 130
    assert verdicts() == {"a.py": "fails", "b.py": "undecided", "c.py": "undecided"}
    assert "interrupted" in json.loads(Path("report.json").read_text())["targets"][2]["unfinished"]
    assert _survivors(descendants) == []


def test_a_killed_run_leaves_no_process(stuck):
    process, descendants = stuck
    process.kill()
    assert _survivors(descendants) == []


def test_losing_a_checker_costs_only_the_target_in_hand(stuck, verdicts):
    process, descendants = stuck
    (checker,) = psutil.Process(process.pid).children()
    checker.kill()
    assert process.wait() == 1
    assert verdicts() == {"a.py": "fails", "b.py": "undecided", "c.py": "conforms"}
    assert _survivors(descendants) == []
