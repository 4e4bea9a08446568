"""Time and peak memory of a call, printed beside a peer's as ratios."""

import threading
import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    result: Any


def measure(call: Callable[[], Any], budget: float = 1.0) -> Measurement:
    """One run for memory, which also warms up; then the quickest of the runs started within `budget` s."""
    peak_bytes = peak_memory(call)
    times: list[float] = []
    while not times or sum(times) < budget:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return Measurement(min(times), peak_bytes, result)


def peak_memory(call: Callable[[], Any]) -> int:
    """The bytes that `call` adds at its peak, child processes included.

    Tracing misses what compiled libraries allocate for themselves, and resident size misses pages that are
    used again, so this is the larger of the two.
    """
    resident, done = [_resident_bytes()], threading.Event()

    def watch() -> None:
        while not done.wait(0.005):
            resident.append(_resident_bytes())

    watcher = threading.Thread(target=watch)
    watcher.start()
    tracemalloc.start()
    try:
        call()
        return max(tracemalloc.get_traced_memory()[1], max(resident) - resident[0])
    finally:
        tracemalloc.stop()
        done.set()
        watcher.join()


def report(work: str, ours: Measurement, peer_name: str, peer: Measurement, note: str = "") -> None:
    """One line. A speed above 1x means that ours is quicker, a memory below 1x that it is smaller."""
    print(
        f"{work:<44} speed {peer.seconds / ours.seconds:6.2f}x ({ours.seconds:.3g} s / {peer.seconds:.3g} s)"
        f"  memory {ours.peak_bytes / max(peer.peak_bytes, 1):.2f}x"
        f" ({ours.peak_bytes / 1e6:.1f} MB / {peer.peak_bytes / 1e6:.1f} MB)  beside {peer_name}",
        note,
        flush=True,
    )


def _resident_bytes() -> int:
    this, total = psutil.Process(), 0
    for process in [this, *this.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total
