"""Names the cause of each failure, and files consequences under the failure that explains them."""

from typing import TYPE_CHECKING, Any

from fitspec.targets.bound import Bound

if TYPE_CHECKING:
    from fitspec.runner import Finding, Session


def explain(session: "Session", failures: list["Finding"]) -> dict[tuple[str, Bound], dict[str, Any]]:
    """For each failure, most basic first, the fields of its result that say why it happened."""
    explained: dict[tuple[str, Bound], dict[str, Any]] = {}
    for position, finding in enumerate(failures):
        endings = finding.clause.follows
        for earlier in failures[:position]:
            if earlier.bound is finding.bound and (endings is None or earlier.clause.id.endswith(endings)):
                root = explained.get((earlier.clause.id, earlier.bound), {}).get("follows")
                explained[finding.clause.id, finding.bound] = {
                    "follows": root or (earlier.clause.id, earlier.bound.subject)
                }
                break
    return explained
