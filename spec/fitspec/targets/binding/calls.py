"""The text of a call's arguments. A parameter with no text is left to its default."""

import math
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from fitspec.targets.host import Parameter

Texts = Mapping[Parameter, str | None]


def literal(value: Any) -> str:
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)


def keywords(texts: Texts) -> str:
    return ", ".join(f"{parameter.name}={text}" for parameter, text in texts.items() if text)


def arguments(texts: Texts) -> str:
    found, in_order = [], True
    for parameter, group in groupby(texts, lambda each: each.within or each):
        text = texts[parameter] if parameter in texts else _options({each: texts[each] for each in group})
        in_order &= parameter.positional_only or (parameter.required and not parameter.keyword_only)
        if text:
            found.append(text if in_order else f"{parameter.name}={text}")
    return ", ".join(found)


def _options(entries: Texts) -> str:
    """A `Bunch` answers to keys and to attributes alike."""
    return f"Bunch({keywords(entries)})"
