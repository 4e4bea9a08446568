"""Checks every correct implementation in the tests on many seeds, and counts the verdicts.

The reference, which must also have no fragile clause, and the slow JAX file get a fifth of the seeds.
Usage: false_alarms.py [SEEDS]
"""

import os
import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

CORRECT = Path(__file__).parents[1] / "tests/field/correct"
REFERENCE = "fitspec_reference"


def targets() -> list[str]:
    found = [REFERENCE]
    for path in sorted(CORRECT.glob("*.py")):
        classes = re.findall(r"^class (\w+(?:Regression|Logistic))", path.read_text("utf-8"), re.MULTILINE)
        found += [f"{path}:{name}" for name in classes] or [str(path)]
    return found


def alarms(target: str, seeds: int) -> Counter[str]:
    """The clauses that did not pass, with the number of seeds on which they did not."""
    from fitspec.clauses import select
    from fitspec.options import Options
    from fitspec.runner import Session
    from fitspec.targets.process import ProcessHost

    clauses = [c for c in select() if not c.full and (c.level == "MUST" or target == REFERENCE)]
    found: Counter[str] = Counter()
    with closing(ProcessHost(target)) as host:
        binder = Session(target, host, Options()).binder  # binding does not depend on the seed
        for seed in range(seeds // 5 if target == REFERENCE or "jax" in target else seeds):
            session = Session(target, host, Options(seed=seed))
            session.binder = binder
            results = session.report(clauses).results
            assert any(result.status == "pass" for result in results), target
            found.update(f"{r.status} {r.id}" for r in results if r.status not in ("pass", "absent"))
    return found


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    seeds, every = int(sys.argv[1]) if sys.argv[1:] else 100, targets()
    with ProcessPoolExecutor() as pool:
        total: Counter[str] = Counter()
        for target, found in zip(every, pool.map(alarms, every, [seeds] * len(every)), strict=True):
            print(Path(target).name, dict(found) or "none", flush=True)
            total.update(key.split()[0] for key in found.elements())
    print(f"{len(every)} implementations: {dict(total) or 'every clause passed'}")
    sys.exit(total["fail"] + total["fragile"] > 0)
