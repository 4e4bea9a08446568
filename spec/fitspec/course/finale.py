"""The end of the course: the learner's own code on MNIST."""

from pathlib import Path

import numpy as np

from fitspec.clauses import CLAUSES
from fitspec.course import marking
from fitspec.course.plan import home
from fitspec.data import mnist
from fitspec.oracles.families import Array
from fitspec.runner import Session
from fitspec.targets.estimator import Estimator

TASKS = {
    "mnist.sgd.one-against-the-rest": "Your logistic_sgd, trained on 60,000 images to tell a 1 from the rest",
    "mnist.fit.ten-classes-small": "Your LogisticRegression, trained on 2000 images of all ten digits",
}
SHOWN = 6  # digits; they fill 80 columns


def attempt(folder: Path, id: str) -> tuple[bool, str]:
    """Whether the task succeeds, and what to tell the learner."""
    clause = CLAUSES[id]
    with marking.opened(folder / home(clause.operation).file) as session:
        report = marking.check(session, [clause])
        if problem := marking.first_problem(report):
            return False, problem
        if id in report.inapplicable:
            return False, f"extend {clause.operation} to MNIST: {report.inapplicable[id]}."
        return True, f"{TASKS[id]}: {report.results[0].message}{_gallery(session, clause.operation)}"


def _gallery(session: Session, operation: str) -> str:
    """Test images, each with the label that an estimator's latest fit gives it."""
    estimator = next(bound for bound in session.binder.bound if bound.operation == operation)
    if not isinstance(estimator, Estimator) or not estimator.current or "label" not in estimator.queries:
        return ""
    unseen = mnist.load("test")[0][:SHOWN]
    labels = estimator.current.ask("label", unseen / 255)
    captions = "".join(f"it says {label:g}".center(13) for label in np.ravel(labels)).rstrip()
    return f"\n\n{_drawn(unseen)}\n{captions}"


def _drawn(images: Array) -> str:
    """Side by side at half size. A character holds two pixels, one above the other."""
    ink = images.reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)) > 80
    strip = np.hstack(list(ink[:, :, 1:]))
    return "\n".join("".join(" ▄▀█"[cell] for cell in row).rstrip() for row in 2 * strip[::2] + strip[1::2])
