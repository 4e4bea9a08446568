"""The code and the command that repeat a failure."""

import shlex

from fitspec.options import Options
from fitspec.results import Report, Result


def reproduction(result: Result, report: Report) -> list[str]:
    """The lines of a Python script or, for a program, the lines to send it. Empty if the input is too large."""
    if report.kind == "program" or not result.reproduction:
        return list(result.requests)
    source = report.target if report.kind == "object" else repr(report.target)
    return [
        "import numpy as np, fitspec",
        f"target = fitspec.load({source})",
        *result.reproduction.splitlines(),
    ]


def command(report: Report, only: str = "") -> str:
    """What checks the target again in the same way, on one clause if `only` is given."""
    options, usual = report.options, Options()
    if report.kind == "object":
        changed = [n for n in ("full", "seed", "set", "bind") if getattr(options, n) != getattr(usual, n)]
        keywords = [f"only={only!r}"] * bool(only) + [f"{n}={getattr(options, n)!r}" for n in changed]
        return f"fitspec.check({', '.join([report.target, *keywords])})"
    words = ["fitspec", "check"]
    if report.kind == "program":
        words += ["--exec", report.target]
    else:
        words += ["./" * report.target.startswith("-") + report.target]
    words += ["--only", only] * bool(only) + ["--full"] * options.full
    words += ["--seed", str(options.seed)] * (options.seed != usual.seed)
    words += ["--timeout", f"{options.timeout:g}"] * (options.timeout != usual.timeout)
    for name, value in options.set.items():
        words += ["--set", f"{name}={value!r}"]
    for operation, name in options.bind.items():
        words += ["--bind", f"{operation}={name}"]
    return shlex.join(words)
