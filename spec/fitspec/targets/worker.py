"""The process behind a `ProcessHost`: `python -m fitspec.targets.worker SPEC SCRATCH`."""

import copy
import os
import sys
from typing import Any

import numpy as np

from fitspec.errors import Raised, Undecided, Unloadable, Unwritten
from fitspec.targets import loading, local, wire


def serve(spec: str, scratch: str) -> None:
    """Send the inventory, and then answer requests until the checker goes away."""
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies, local.quiet():
        for standard in (0, 1):  # compiled code and child processes write past `sys.stdout`
            os.dup2(os.open(os.devnull, os.O_RDWR), standard)
        del sys.argv[1:]
        np.random.seed(0)
        try:
            host = local.LocalHost(*loading.import_target(spec))
        except Unloadable as error:
            return wire.send(replies, error)
        os.chdir(scratch)
        wire.send(replies, host.inventory)
        while True:
            wire.send(replies, _answer(host, *wire.receive(requests)))


def _answer(host: local.LocalHost, code: str, variables: dict[str, Any], seed: int) -> Any:
    seen = set()
    for name, value in variables.items():  # one array sent under two names arrives as one array
        if id(value) in seen:
            variables[name] = copy.deepcopy(value)
        seen.add(id(value))
    try:
        return host.execute(code, variables, seed)
    except (Raised, Unwritten, Undecided) as error:
        return error


if __name__ == "__main__":
    serve(*sys.argv[1:])
