"""The code and the command that repeat a failure."""

import shlex

from fitspec.options import Options
from fitspec.results import Report, Result
from fitspec.settings import spelled


def reproduction(result: Result, report: Report) -> list[str]:
    """A Python script or, for a program, the lines to send it. Empty if the input is too large."""
    if report.kind == "program" or not result.reproduction:
        return list(result.requests)
    source = report.target if report.kind == "object" else repr(result.file or report.target)
    return [
        "import numpy as np, fitspec",
        f"target = fitspec.load({source})",
        *result.reproduction.splitlines(),
    ]


def command(result: Result, report: Report) -> str:
    """What checks the same clause again in the same way."""
    target, options, usual = result.file or report.target, report.options, Options()
    if report.kind == "object":
        changed = [
            n for n in ("full", "strict", "seed", "set", "bind") if getattr(options, n) != getattr(usual, n)
        ]
        keywords = [f"only={result.id!r}", *(f"{n}={getattr(options, n)!r}" for n in changed)]
        return f"fitspec.check({', '.join([target, *keywords])})"
    words = ["--exec", target] if report.kind == "program" else ["./" * target.startswith("-") + target]
    words += ["--only", result.id] + ["--full"] * options.full + ["--strict"] * options.strict
    words += ["--seed", str(options.seed)] * (options.seed != usual.seed)
    words += ["--timeout", f"{options.timeout:g}"] * (options.timeout != usual.timeout)
    for name, value in options.set.items():
        words += ["--set", f"{name}={spelled(value)}"]
    for operation, name in options.bind.items():
        words += ["--bind", f"{operation}={name}"]
    return shlex.join(["fitspec", "check", *words])
