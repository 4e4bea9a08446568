"""Mutates the reference with mutmut, and judges each mutant by the clauses alone.

python benchmarks/mutants.py [FILE ...]

A survivor needs an entry in mutants.toml. The exit status is 1 if one has none, if an entry's count is
out of date, or if fewer than 98% of the mutants that are wrong by the specification are caught.
"""

import ast
import importlib
import re
import signal
import sys
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from typing import Any

import libcst
from mutmut.mutation.file_mutation import create_mutations, deep_replace

import fitspec_reference
from fitspec.clauses import CLAUSES, Clause
from fitspec.errors import Inapplicable, Undecided
from fitspec.options import Options
from fitspec.runner import Session
from fitspec.search import Failure, search
from fitspec.targets.bound import Bound
from fitspec.targets.local import LocalHost

FOLDER = Path(fitspec_reference.__file__).parent
EXPLANATIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["survivors"]
SUPPORT = ("_checks", "_curvature", "_fast")  # input validation and speed: judged, but not in the rate
GOAL = 0.98
Check = tuple[Clause, Bound]


@dataclass(frozen=True)
class Mutant:
    module: str
    function: str  # "LinearRegression.fit"
    line: str  # the first that differs, as it is in the mutant
    source: str  # of the whole function

    @property
    def place(self) -> str:
        return f"{self.module}.{self.function}"


def mutants(path: Path) -> Iterator[Mutant]:
    text = path.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):  # where mutmut looks for its settings
        Path("setup.cfg").write_text("[mutmut]\nsource_paths=.\n")
        module, mutations, *_ = create_mutations(path.name, text)
    classes = [node for node in module.body if isinstance(node, libcst.ClassDef)]
    owners = {method: f"{owner.name.value}." for owner in classes for method in owner.body.body}
    for mutation in mutations:
        if function := mutation.contained_by_top_level_function:
            changed = deep_replace(function, mutation.original_node, mutation.mutated_node)
            before, after = (ast.unparse(ast.parse(module.code_for_node(f))) for f in (function, changed))
            lines = zip(before.splitlines(), after.splitlines(), strict=False)
            line = next((new.strip() for old, new in lines if old != new), "unchanged")
            yield Mutant(path.stem, owners.get(function, "") + function.name.value, line, after)


@contextmanager
def applied(mutant: Mutant) -> Iterator[None]:
    """Swaps the function's code, so that the mutant runs wherever the function has been imported."""
    function: Any = importlib.import_module(f"fitspec_reference.{mutant.module}")
    scope = dict(vars(function))
    for name in mutant.function.split("."):
        function = getattr(function, name)
    exec(mutant.source, scope)
    changed, original = scope[function.__name__], (function.__code__, function.__defaults__)
    function.__code__, function.__defaults__ = changed.__code__, changed.__defaults__
    try:
        yield
    finally:
        function.__code__, function.__defaults__ = original


def outcome(clause: Clause, bound: Bound) -> str | None:
    """None if the clause does not object."""
    try:
        return "caught" if isinstance(search(clause, bound, 0, shrink=False), Failure) else None
    except Inapplicable:
        return None
    except Undecided:
        return "undecided"
    except Exception:  # the checker's own, which is no credit to it
        return "defect"


def forget(bounds: set[Bound]) -> None:
    for bound in bounds:
        for remembered in ("memo", "results"):
            getattr(bound, remembered, {}).clear()


def survey() -> dict[str, dict[Check, float]]:
    """For each function of the reference, the clauses that run it and the seconds that each takes."""
    bounds = Session("reference", LocalHost(fitspec_reference), Options()).binder.bound
    reached: dict[str, dict[Check, float]] = defaultdict(dict)
    called: set[Any] = set()
    for clause in (clause for clause in CLAUSES.values() if clause.chapter != "mnist"):
        for bound in (bound for bound in bounds if bound.operation == clause.operation):
            if outcome(clause, bound):  # this run also pays for imports and compilation
                sys.exit(f"the reference itself does not pass {clause.id}")
            forget({bound})
            called.clear()
            start = time.process_time()
            sys.setprofile(lambda frame, event, argument: called.add(frame.f_code))
            outcome(clause, bound)
            sys.setprofile(None)
            for code in called:
                if Path(code.co_filename).parent == FOLDER:
                    place = f"{Path(code.co_filename).stem}.{code.co_qualname}"
                    reached[place][clause, bound] = time.process_time() - start
    return reached


class Late(KeyboardInterrupt):
    """The checker takes any other exception for the target's."""


def expire(*_: object) -> None:
    raise Late


def judge(mutant: Mutant, checks: dict[Check, float]) -> str:
    forget({bound for _, bound in checks})
    verdict = "survived"
    with applied(mutant):
        for check in sorted(checks, key=checks.__getitem__):
            signal.setitimer(signal.ITIMER_VIRTUAL, 2 + 10 * checks[check])
            try:
                verdict = outcome(*check) or verdict
            except Late:
                return "timeout"
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            if verdict == "caught":
                checks[check] /= 2  # what caught this mutant is likely to catch the next
                break
    return verdict


def explanation(mutant: Mutant) -> int | None:
    """The position of the first entry that covers it."""
    for position, entry in enumerate(EXPLANATIONS):
        if fnmatchcase(mutant.place, entry["where"]) and re.search(entry.get("line", ""), mutant.line):
            return position
    return None


def main() -> int:
    signal.signal(signal.SIGVTALRM, expire)
    paths = [FOLDER / name for name in sys.argv[1:]] or sorted(FOLDER.glob("*.py"))
    reached, problems = survey(), []
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    explained: Counter[int] = Counter()
    for mutant in chain.from_iterable(map(mutants, paths)):
        verdict = judge(mutant, reached[mutant.place])
        if verdict == "survived" and (position := explanation(mutant)) is not None:
            verdict = EXPLANATIONS[position]["kind"]
            explained[position] += 1
        elif verdict == "survived":
            verdict = "missed"
            problems.append(f"no explanation: {mutant.place}: {mutant.line}")
        tallies[mutant.module][verdict] += 1
    for position, entry in enumerate(EXPLANATIONS):
        judged = entry["where"].partition(".")[0] in ("*", *tallies) and (
            not sys.argv[1:] or entry["where"][0] != "*"
        )
        if judged and explained[position] != entry.get("count", explained[position] or 1):
            problems.append(
                f"{explained[position]} survivors, not as stated: {entry['where']}: {entry['why']}"
            )

    core = sum((tally for module, tally in tallies.items() if module not in SUPPORT), Counter[str]())
    for name, tally in [*tallies.items(), ("all but " + ", ".join(SUPPORT), core)]:
        print(
            f"{name}: {tally.total()} mutants;", ", ".join(f"{n} {kind}" for kind, n in tally.most_common())
        )
    caught = core["caught"] + core["undecided"]
    wrong, different = caught + core["missed"], caught + core["missed"] + core["permitted"]
    print(f"Caught {caught} of the {wrong} that are wrong by the specification: {caught / max(wrong, 1):.1%}")
    print(f"Caught {caught} of the {different} that change a result at all: {caught / max(different, 1):.1%}")
    print(*problems, sep="\n")
    return int(bool(problems) or caught < GOAL * wrong)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):  # a mutant may write a file anywhere here
        sys.exit(main())
