"""The source code of a call to a site. A parameter with no text is left to its default."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from fitspec.targets.binding import vocabulary
from fitspec.targets.binding.sites import Roles, Site, Slot
from fitspec.targets.host import Parameter

Texts = Mapping[Parameter, str | None]


def source(
    site: Site, roles: Roles, values: Mapping[str, str], literals: Mapping[Slot, Any] = {}
) -> list[str]:
    """The lines that prepare the call, then the call. `values` has an expression for each role."""
    given = {s: _literal(site.default(s)) for s in site.slots if s.parameter.name in site.settings}
    given |= {slot: values[role] for slot, role in roles.items() if role in values}
    given |= {slot: _literal(*slot.parameter.examples) for slot in roles if roles[slot] == "any example"}
    given |= {slot: repr(value) for slot, value in literals.items()}
    texts: dict[str, dict[Parameter, str | None]] = defaultdict(dict)
    for slot in site.slots:
        texts[slot.place][slot.parameter] = given.get(slot)
    lent = _keywords(texts["script"])
    lines = [f"{site.script}.update({lent})"] * bool(lent)
    for callee, group in groupby(texts["constant"], lambda each: each.callee):
        if replaced := _keywords({each: texts["constant"][each] for each in group}):
            lines.append(f"set_constants(target.{callee or site.name}, {replaced})")
    holder = f"target.{site.name}".rpartition(".")[0]
    if site.owner and not site.function.static:
        built = f"object.__new__({holder})" if site.bare else f"{holder}({_arguments(texts['constructor'])})"
        lines += [f"model = {built}", *[f"model.{site.before}()"] * bool(site.before)]
        lines += [f"model.{p.name} = {text}" for p, text in texts["attribute"].items() if text]
        holder = "model"
    if site.function.name == "__init__":
        return [*lines, "model"]
    call = f"{holder}.{site.function.name}({_arguments(texts['argument'])})"
    if site.partner is None:
        return [*lines, call]
    own = {parameter.name: text for parameter, text in texts["argument"].items()}
    theirs = {p: own.get(p.name) or _stand_in(p, values) for p in site.partner.parameters}
    return [*lines, f"(slope := {call}, {holder}.{site.partner.name}({_arguments(theirs)}))"]


def _stand_in(parameter: Parameter, values: Mapping[str, str]) -> str | None:
    """A partner may call the data by other names, and may take the slope."""
    data = vocabulary.roles(parameter.name, "Xy")
    return values[data[0]] if data else "slope" if parameter.required else None


def _literal(value: Any) -> str:
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)


def _keywords(texts: Texts) -> str:
    return ", ".join(f"{parameter.name}={text}" for parameter, text in texts.items() if text)


def _arguments(texts: Texts) -> str:
    found, in_order = [], True
    for parameter, group in groupby(texts, lambda each: each.within or each):
        text = (
            texts[parameter]
            if parameter in texts
            else _whole(parameter, {each: texts[each] for each in group})
        )
        in_order &= parameter.positional_only or (parameter.required and not parameter.keyword_only)
        if text:
            found.append(text if in_order else f"{parameter.name}={text}")
    return ", ".join(found)


def _whole(parameter: Parameter, parts: Texts) -> str:
    """A `Bunch` answers to keys and to attributes alike."""
    return f"{parameter.maker or 'Bunch'}({_keywords(parts)})"
