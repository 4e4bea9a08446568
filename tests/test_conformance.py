"""Every clause, full ones included, on the reference or on `pytest --impl=TARGET`."""

import fitspec
from fitspec.operations import OPERATIONS


def conformance(target):
    """The root conftest.py collects what this returns, as `test_conformance`."""
    if target:
        return fitspec.tests(target, full=True)
    # The reference may lack nothing, and may be neither fragile nor undecided.
    return fitspec.tests("fitspec_reference", full=True, strict=True, require=OPERATIONS)
