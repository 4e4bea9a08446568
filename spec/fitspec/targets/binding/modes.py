"""What else a definition can be told to do: use another solver or penalty, or give its derivative."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

from fitspec.targets.binding import vocabulary
from fitspec.targets.binding.sites import Site, Slot

MOST_MODES = 6


def of(site: Site, kind: str | None) -> list[Site]:
    """The site as it is, then once for each other mode."""
    if kind == "trainer":
        return _of_trainer(site)
    flags = [
        slot
        for slot in site.slots
        if kind in ("loss", "sigmoid") and slot.place == "argument" and site.default(slot) is False
        if vocabulary.is_a(slot.parameter.name, "derivative_option")
    ]
    return [site, *(_with(site, flag, True) for flag in flags[:1])]


def _of_trainer(site: Site) -> list[Site]:
    """A mode that must be chosen has no default."""
    options = [
        (slot, value)
        for slot in site.slots
        if slot.parameter.name not in site.settings and not site.function.foreign
        if site.needs(slot) or not site.is_for_another_method(slot)
        for value in _values(site, slot)
    ]
    for slot, value in options:
        if site.needs(slot):
            first, *rest = _of_trainer(_with(site, slot, value))
            others = [_with(site, slot, v) for s, v in options if s == slot and v != value]
            return [replace(first, mode=""), *others, *rest][: MOST_MODES + 1]
    return [site, *islice((_with(site, slot, value) for slot, value in options), MOST_MODES)]


def with_usual_loss(site: Site) -> Site:
    """Where a loss must be chosen by its name, the one of the specification."""
    for slot, (name, text) in product(site.slots, _choices(site)):
        if (
            site.needs(slot)
            and name in site.aliases(slot.parameter.name)
            and vocabulary.is_a(text, "usual_loss")
        ):
            return replace(_with(site, slot, text), mode="")
    return site


def _choices(site: Site) -> list[tuple[str, str]]:
    return [pair for function in site.code for pair in function.usage.choices]


def _with(site: Site, slot: Slot, value: Any) -> Site:
    name = slot.parameter.name
    return replace(site, settings={**site.settings, name: value}, mode=f"{name}={value!r}")


def _values(site: Site, slot: Slot) -> Iterator[Any]:
    name, default = slot.parameter.name, slot.parameter.default
    if vocabulary.says(name, "not_a_mode") or slot.place == "script":
        return
    if isinstance(default, bool):
        switch = vocabulary.says(name, "solver") or vocabulary.is_a(name, "intercept_option")
        yield from [not default] * switch
        return
    seen = {str(default).lower()}
    for other, text in _choices(site):
        named = vocabulary.says(text, "solver") or vocabulary.says(text, "penalty")
        if named and other in site.aliases(name) and text.lower() not in seen:
            seen.add(text.lower())
            yield text
