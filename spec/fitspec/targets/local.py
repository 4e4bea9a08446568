"""A target that runs in the caller's own process."""

import contextlib
import copy
import functools
import io
import pickle
import random
import sys
import traceback
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

import numpy as np

from fitspec.errors import Raised, Stopped, Undecided, Unwritten
from fitspec.targets import inventory
from fitspec.targets.plain import plain
from fitspec.targets.script import DRIVER, one_line

_CALL = "<fitspec>"


class LocalHost:
    """Serves a module, class, function, configured instance or mapping of names, with no time limit."""

    def __init__(self, obj: Any, selected: str | None = None) -> None:
        found = inventory.definitions(obj, selected)
        self.inventory = inventory.take(obj, found, selected)
        self._names = {"target": inventory.namespace(found), "np": np, "describe": inventory.describe}

    def run(self, code: str, variables: Mapping[str, Any], *, seed: int = 0, patience: float = 1) -> Any:
        """See `Host.run`."""
        copies = {name: copy.deepcopy(value) for name, value in variables.items()}
        with quiet(), _generators_restored():
            result = self.execute(code, copies, seed)
        return pickle.loads(pickle.dumps(result, 4))  # a later call must not change this result

    def execute(self, code: str, variables: Mapping[str, Any], seed: int) -> Any:
        """Run `code` without copying or restoring anything."""
        compiled = _compile(code)
        self._names.update(variables, result=None)
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)
        try:
            exec(compiled, self._names)
            return plain(self._names["result"])
        except (KeyboardInterrupt, Raised, Unwritten, Undecided):
            raise
        except BaseException as error:
            raise _explain(error) from error

    def close(self) -> None:
        """See `Host.close`."""
        self._names.clear()


@functools.lru_cache(1024)
def _compile(code: str) -> CodeType:
    return compile(code, _CALL, "exec")


class _WaitsForInput(BaseException):
    """Not an `Exception`, so that a loop that asks again after bad input does not swallow it."""


class _Console(io.TextIOBase):
    """Stands in for the standard streams. It discards what is written and has nothing to read."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        return len(text)

    def read(self, size: int | None = -1) -> NoReturn:
        raise _WaitsForInput("it waits for input")

    readline = read  # type: ignore[assignment]


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Silence printing, warnings and floating-point complaints, and then put the caller's settings back."""
    streams = sys.stdin, sys.stdout, sys.stderr
    sys.stdin = sys.stdout = sys.stderr = _Console()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), np.printoptions():
            yield
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams


@contextlib.contextmanager
def _generators_restored() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state(legacy=False))
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
        yield


def _explain(error: BaseException) -> Exception:
    """What an exception from the target's code means for the check."""
    frames = [
        (f, line) for f, line in traceback.walk_tb(error.__traceback__) if f.f_code.co_filename != _CALL
    ]
    frames = [
        (f, line) for f, line in frames if not f.f_globals.get("__name__", "").startswith("fitspec.targets.")
    ]
    own = [(f, line) for f, line in frames if inventory.home(f.f_globals.get("__name__")) == inventory.USER]
    where = "".join(f" ({Path(f.f_code.co_filename).name}:{line})" for f, line in (own or frames)[-1:])
    if isinstance(error, NameError | AttributeError) and frames:
        scope = (
            frames[-1][0].f_globals if isinstance(error, NameError) else getattr(error.obj, "__dict__", {})
        )
        missing = scope["__script__"].missing if "__script__" in scope else {}
        if error.name and (why := missing.get(error.name) or missing.get("*")):
            remedy = "Pass it as an argument or set it to a constant" if why.endswith(DRIVER) else "Fix that"
            return Undecided(
                f"needs `{error.name}`{where}, which was left out at {why}. {remedy} and check again."
            )
    match error:
        case NotImplementedError():
            return Unwritten(one_line(error) + where)
        case ModuleNotFoundError():
            return Undecided(
                f"needs the module {error.name}{where}. Install it beside fitspec and check again."
            )
        case FileNotFoundError() if error.filename:
            return Undecided(f"needs the file {error.filename}{where}. Pass the data as an argument instead.")
        case _WaitsForInput():
            return Stopped(f"waits for input{where}. Pass the value as an argument instead.")
        case MemoryError():
            return Stopped(f"ran out of memory: {one_line(error)}{where}")
        case SystemExit():
            return Raised(f"exited with {error.code!r}{where}")
    return Raised(one_line(error) + where)
