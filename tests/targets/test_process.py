"""A target that misbehaves costs one call, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from fitspec.errors import Raised, Stopped, Unloadable
from fitspec.targets import child, process

TARGET = """
    import os, subprocess, sys, time
    def ok(): return 1
    def loop():
        while True: pass
    def ask():
        while True:
            try: return float(input())
            except Exception: pass
    def hoard():
        kept = []
        while True: kept.append(b"x" * 2**20); time.sleep(0.001)
    def die(): os.write(2, b"last words"); os._exit(7)
    def crash(): os.kill(os.getpid(), 9)
    def leave(): sys.exit("bye")
    def flood():
        for i in range(100_000): print(i, "é"); os.write(1 + i % 2, b"noise")
        sys.stdout.buffer.write(b"more")
        return 1
    def spawn():
        sleeper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        return os.getpid(), sleeper.pid, os.getcwd()
    def plot():
        import matplotlib.pyplot as plt
        (plt.plot([1]), plt.pause(100), plt.waitforbuttonpress(), plt.show())
        return plt.get_fignums()
"""


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def all_gone(worker, sleeper, scratch):
    for _ in range(200):
        if not (is_running(int(worker)) or is_running(int(sleeper)) or os.path.exists(scratch)):
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("name", "patience", "error", "message"),
    [
        ("loop", 0.01, Stopped, "did not finish in 0.2 s.*--timeout"),
        ("ask", 1, Stopped, "waits for input"),
        ("hoard", 1, Stopped, "more than 0.25 GiB of memory"),
        ("die", 1, Raised, "exited with status 7.*last words"),
        ("crash", 1, Raised, r"crashed \(Killed"),
        ("leave", 1, Raised, "exited with 'bye'"),
    ],
)
def test_the_next_call_works(start, monkeypatch, name, patience, error, message):
    monkeypatch.setattr(child, "MEMORY_LIMIT", 2**28)
    host = start(TARGET)
    with pytest.raises(error, match=message):
        host.run(f"target.{name}()", {}, patience=patience)
    assert host.run("result = target.ok()", {}) == 1


def test_a_hang_while_loading(start, monkeypatch):
    monkeypatch.setattr(process, "LEAST_TIME_TO_START", 0)
    with pytest.raises(Unloadable, match="while loading, it did not finish in 1 s"):
        _ = start("class A:\n    while True: pass", timeout=1).inventory


def test_output_is_swallowed(start, capfd):
    assert start(TARGET).run("result = target.flood()", {}) == 1
    assert capfd.readouterr() == ("", "")


def test_plots_neither_block_nor_pile_up(start):
    assert start(TARGET).run("result = target.plot()", {}, patience=3) == []


def test_saved_files_do_not_overwrite_the_users(start, write):
    weights = write("weights.txt", "mine")
    start("def f(): open('weights.txt', 'w').write('new')").run("target.f()", {})
    assert weights.read_text() == "mine"


def test_each_variable_is_its_own_copy(start):
    y = np.zeros(2)
    assert start(TARGET).run("a += 1; result = b", {"a": y, "b": y}).tolist() == [0, 0]


def test_close_ends_the_targets_children(start):
    host = start(TARGET)
    traces = host.run("result = target.spawn()", {})
    assert is_running(traces[1])
    host.close()
    assert all_gone(*traces)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_checker(write, ending):
    write("model.py", TARGET)
    checker = """if True:
        import signal
        from fitspec.targets.process import ProcessHost
        signal.signal(signal.SIGINT, signal.default_int_handler)
        host = ProcessHost("model.py")
        print(*host.run("result = target.spawn()", {}), flush=True)
        host.run("sum(range(10**12))", {})
    """
    with subprocess.Popen([sys.executable, "-c", checker], stdout=subprocess.PIPE, text=True) as running:
        traces = running.stdout.readline().strip().split(maxsplit=2)
        assert Path(traces[2]).is_dir()
        running.send_signal(ending)
    assert all_gone(*traces)


def test_the_worker_is_light(start):
    loaded = start(TARGET).run("import sys; result = list(sys.modules)", {})
    assert not {"hypothesis", "jax", "scipy", "sklearn", "rich", "click", "pytest"} & set(loaded)
