"""A child process that is held to limits of time and memory, and that does not outlive the checker."""

import atexit
import contextlib
import io
import itertools
import math
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, cast

import psutil

from fitspec.errors import Raised, Stopped

MEMORY_LIMIT = 4 << 30  # resident bytes, of the child and its descendants together
LEAST_TIME_TO_START = 10.0  # seconds: a short limit for each call is no reason to cut imports short

# The guard's input closes when the checker ends, however it ends. It then kills the child's process group.
_GUARD = 'read _; kill -s KILL -- "-$1"; [ -z "$2" ] || rm -rf -- "$2"'


class Child:
    """A process to talk to through `requests` and `replies`. A thread watches it, and kills it if need be."""

    def __init__(
        self, command: Sequence[str] | str, cwd: str, env: Mapping[str, str] | None = None, scratch: str = ""
    ) -> None:
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=env, start_new_session=True
        )
        self._guard = None
        if os.name == "posix":
            guard = ["/bin/sh", "-c", _GUARD, "fitspec-guard", str(self._process.pid), scratch]
            self._guard = subprocess.Popen(
                guard, stdin=pipe, stderr=null, stdout=null, start_new_session=True
            )
        self.requests = cast(IO[bytes], self._process.stdin)
        self.replies = cast(io.BufferedReader, self._process.stdout)
        self.closed = False
        self._root = psutil.Process(self._process.pid)
        self._family = [self._root]
        self._deadline = math.inf
        self._stopped = ""
        self._errors = b""
        self._drain = threading.Thread(target=self._keep_last_errors, daemon=True)
        self._drain.start()
        threading.Thread(target=self._watch, daemon=True).start()
        atexit.register(self.close)

    @contextlib.contextmanager
    def exchange(self, seconds: float) -> Iterator[None]:
        """Limit one request and its reply. If it is cut short for any reason, the process is closed."""
        self._deadline = time.monotonic() + seconds
        try:
            yield
        except (EOFError, OSError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self.close()
            raise self._ending(seconds) from None
        except BaseException:
            self.close()
            raise
        finally:
            self._deadline = math.inf

    def close(self) -> None:
        """Kill the process and its descendants."""
        if self.closed:
            return
        self.closed = True
        atexit.unregister(self.close)
        self._kill()
        if self._guard:
            self._guard.communicate(b"\n")
        self._process.wait()
        for stream in (self.requests, self.replies):
            with contextlib.suppress(OSError):
                stream.close()

    def _ending(self, seconds: float) -> Exception:
        if self._stopped == "time":
            return Stopped(f"did not finish in {seconds:g} s. If it is only slow, raise --timeout.")
        if self._stopped == "memory":
            return Stopped(f"used more than {MEMORY_LIMIT / 2**30:g} GiB of memory")
        self._drain.join(1)
        status = self._process.returncode
        how = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
        errors = " ".join(self._errors.decode(errors="replace").split())
        return Raised(f"{how}; its last error output was {errors!r}" if errors else how)

    def _keep_last_errors(self) -> None:
        with cast(io.BufferedReader, self._process.stderr) as stream:
            while chunk := stream.read1():
                self._errors = (self._errors + chunk)[-1000:]

    def _watch(self) -> None:
        for tick in itertools.count(1):
            time.sleep(0.05)
            if self.closed:
                return
            if tick % 10 == 0:  # listing descendants reads the whole process table
                self._find_family()
            if time.monotonic() > self._deadline:
                self._stopped = "time"
            elif sum(map(_resident, self._family)) > MEMORY_LIMIT:
                self._stopped = "memory"
            if self._stopped or self._process.poll() is not None:
                return self._kill()  # the pipes close, which wakes the caller

    def _find_family(self) -> None:
        with contextlib.suppress(psutil.Error):
            self._family = [self._root, *self._root.children(recursive=True)]

    def _kill(self) -> None:
        self._find_family()
        for member in self._family:
            with contextlib.suppress(psutil.Error):
                member.kill()
        if os.name == "posix":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0
