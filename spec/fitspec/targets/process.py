"""A Python target that runs in a process of its own."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from fitspec.errors import Raised, Stopped, Undecided, Unloadable
from fitspec.targets.child import LEAST_TIME_TO_START, Child
from fitspec.targets.host import Inventory

_ENVIRONMENT = {"MPLBACKEND": "module://fitspec.targets.headless", "PYTHONHASHSEED": "0"}
# On tiny arrays of ever new shapes, optimising compilers and spinning threads cost more than they save.
_UNLESS_SET = {"JAX_DISABLE_MOST_OPTIMIZATIONS": "1", "OMP_WAIT_POLICY": "PASSIVE"}


class ProcessHost:
    """Starts loading `spec` in a worker and returns at once. A worker that was stopped is started again."""

    def __init__(self, spec: str, timeout: float = 20) -> None:
        self._spec, self.timeout, self._cwd = spec, timeout, os.getcwd()
        self._start()

    @cached_property
    def inventory(self) -> Inventory:
        """Wait for the target to load. Raises `Unloadable`."""
        return self._load()

    def run(self, code: str, variables: Mapping[str, Any], *, seed: int = 0, patience: float = 1) -> Any:
        """See `Host.run`."""
        _ = self.inventory
        if self._child.closed:
            try:
                self._load()
            except Unloadable as error:
                raise Undecided(f"the target could not be loaded again: {error}") from None
        return self._ask((code, dict(variables), seed), self.timeout * patience)

    def close(self) -> None:
        """See `Host.close`."""
        self._child.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _start(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="fitspec-")
        command = [sys.executable, "-P", "-m", "fitspec.targets.worker", self._spec, self._scratch]
        self._child = Child(command, self._cwd, _UNLESS_SET | os.environ | _ENVIRONMENT, self._scratch)

    def _load(self) -> Inventory:
        if self._child.closed:
            self.close()
            self._start()
        try:
            return self._ask(None, max(self.timeout, LEAST_TIME_TO_START))
        except (Raised, Stopped) as error:
            raise Unloadable(f"while loading, it {error}") from None

    def _ask(self, request: Any, seconds: float) -> Any:
        from fitspec.targets import wire  # imports NumPy, which can wait until the worker has started

        with self._child.exchange(seconds):
            if request is not None:
                wire.send(self._child.requests, request)
            reply = wire.receive(self._child.replies)
        if isinstance(reply, Stopped | Unloadable):
            self.close()
        if isinstance(reply, Exception):
            raise reply
        return reply
