"""Makes names, messages and numbers from a target fit to print."""

import textwrap
from collections.abc import Iterable
from typing import Any

WIDTH = 100
LONGEST_VALUE = 240  # characters


def printable(text: str) -> str:
    """One line, with control characters and escape codes spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def wrapped(text: str, lead: str = "", hanging: int = 2) -> list[str]:
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * (len(lead) + hanging),
        break_long_words=False,
        break_on_hyphens=False,
    )


def trimmed(items: Iterable[str], most: int = 8, separator: str = ", ") -> str:
    items = list(items)
    rest = len(items) - most
    return separator.join(items if rest < 2 else [*items[:most], f"and {rest} more"])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def value(item: Any, digits: int = 6) -> str:
    """Plain data, rounded, and cut short if it is long."""
    text = _written(item, digits)
    if len(text) <= LONGEST_VALUE:
        return text
    shape = []
    while isinstance(item, list) and item:
        shape.append(str(len(item)))
        item = item[0]
    return f"{text[:LONGEST_VALUE].rpartition(' ')[0]} …" + (f" ({'×'.join(shape)} values)" if shape else "")


def contrast(got: Any, expected: Any) -> tuple[str, str]:
    """Both values, with enough digits to tell them apart."""
    digits = next((d for d in (6, 9, 12, 17) if value(got, d) != value(expected, d)), 6)
    return value(got, digits), value(expected, digits)


def _written(item: Any, digits: int) -> str:
    if isinstance(item, list):
        return f"[{', '.join(_written(part, digits) for part in item[:LONGEST_VALUE])}]"
    if isinstance(item, dict):
        return f"{{{', '.join(f'{key}: {_written(part, digits)}' for key, part in item.items())}}}"
    return f"{item:.{digits}g}" if isinstance(item, float) else repr(item)
