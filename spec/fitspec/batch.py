"""Runs many checks in a few long-lived processes, which pay for imports and compilation once each."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import IO, cast

from fitspec.checking import Job
from fitspec.errors import Misuse
from fitspec.results import Report

_LIBRARIES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_TIME_TO_STOP = 5  # seconds


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run(groups: Sequence[Sequence[Job]], processes: int) -> Generator[tuple[int, list[Report]], None, None]:
    """Each group's position and reports, as it finishes. Closing the generator stops every process."""
    processes = min(processes, len(groups))
    checkers = [_Checker(threads=max(1, cores() // processes)) for _ in range(processes)]
    idle: queue.SimpleQueue[_Checker] = queue.SimpleQueue()
    for checker in checkers:
        idle.put(checker)

    def check(position: int) -> tuple[int, list[Report]]:
        checker = idle.get()
        try:
            return position, [checker.check(job) for job in groups[position]]
        finally:
            idle.put(checker)

    pool = ThreadPoolExecutor(processes)
    try:
        for future in as_completed(pool.submit(check, position) for position in range(len(groups))):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for checker in checkers:
            checker.stop()


class _Checker:
    """A process that checks one target after another, each in a fresh process of its own."""

    def __init__(self, threads: int) -> None:
        self._environment = dict.fromkeys(_LIBRARIES, str(threads)) | dict(os.environ)
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._stopped = threading.Lock(), False

    def check(self, job: Job) -> Report:
        process = self._running()
        try:
            _send(job, cast(IO[bytes], process.stdin))
            return pickle.load(cast(IO[bytes], process.stdout))
        except (EOFError, OSError, pickle.UnpicklingError):
            return _unfinished(job, f"the checker's process ended with status {process.wait()}")

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            self._end()

    def _running(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._stopped:
                raise InterruptedError
            if self._process is None or self._process.poll() is not None:
                self._end()
                command, pipe = [sys.executable, "-P", "-m", "fitspec.batch"], subprocess.PIPE
                self._process = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, env=self._environment, start_new_session=True
                )
            return self._process

    def _end(self) -> None:
        if process := self._process:
            with suppress(OSError):
                cast(IO[bytes], process.stdin).close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TIME_TO_STOP)
            process.kill()
            process.wait()
            cast(IO[bytes], process.stdout).close()


def _send(message: Job | Report, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _unfinished(job: Job, why: str) -> Report:
    return Report(job.target, kind=job.kind, options=job.options, unfinished=why)


def _serve() -> None:
    """Answer each job with a report. When the input closes, however that comes about, stop at once."""
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError), os.fdopen(os.dup(0), "rb") as requests:
            while True:
                jobs.put(pickle.load(requests))
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(_TIME_TO_STOP)  # a library may have swallowed the interruption
        os._exit(1)

    with suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=listen, daemon=True).start()
        while True:
            _send(_answer(jobs.get()), replies)
    os._exit(0)  # the target is closed, and taking JAX apart tidily is slow


def _answer(job: Job) -> Report:
    try:
        return job.run()
    except Misuse as error:
        return Report(job.target, kind=job.kind, options=job.options, error=str(error))
    except Exception as error:
        return _unfinished(job, f"a defect in fitspec, not in the target: {error!r}")


if __name__ == "__main__":
    _serve()
