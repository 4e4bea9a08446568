"""The ways in which loading or calling a target goes wrong. Each message is one line that names the cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class Unloadable(Exception):
    """The target could not be loaded."""


class Raised(Exception):
    """The target's code raised an exception, exited or crashed."""


class Unwritten(Exception):
    """The target's code raised `NotImplementedError`."""


class Undecided(Exception):
    """The evidence cannot tell. The message says what would settle it."""


class Stopped(Undecided):
    """A call was cut short: it ran out of time or memory, or waited for input."""


class Inapplicable(Exception):
    """A clause does not apply to this target. The message says why."""


class Misuse(ValueError):
    """An option names something that does not exist."""


def suggestion(word: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {close}?" for close in get_close_matches(word, list(known), 1))
