import textwrap
from contextlib import ExitStack, closing

import pytest

from fitspec.targets.loading import unload
from fitspec.targets.process import ProcessHost


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file below a fresh working directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
        )
        return path

    yield write
    unload()


@pytest.fixture
def start(write):
    """Starts a worker, on a new model.py if it is given source code."""
    with ExitStack() as hosts:

        def start(source=None, spec="model.py", **options):
            if source is not None:
                write("model.py", source)
            return hosts.enter_context(closing(ProcessHost(str(spec), **options)))

        yield start
