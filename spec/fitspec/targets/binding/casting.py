"""Gives each of a site's parameters a role."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product

from fitspec.targets.binding import vocabulary
from fitspec.targets.binding.sites import DATA, Roles, Site, Slot


def readings(
    site: Site, among: Sequence[str], optional: Sequence[str], unknown: Sequence[str] = ()
) -> Iterator[Roles]:
    """Each way to give the required parameters a role by their names, the likeliest first.

    A name that suggests nothing may take a role from `unknown`. An optional parameter gets a role from
    `optional` if its default suits that role.
    """
    required = [slot for slot in site.slots if site.needs(slot)]
    offers = {slot: site.offers(slot, among) for slot in site.slots}
    # Beside `lambda_`, `alpha` is not the penalty; beside `lr`, it is not the rate.
    settled = {r[0] for r in offers.values() if r in (["rate"], ["penalty"], ["steps"])}
    taken = {r[0] for r in offers.values() if len(r) == 1}

    def choices(slot: Slot) -> list[str]:
        named = [role for role in offers[slot] if role not in settled] or offers[slot]
        if slot.place == "script" and {"m", "n"} & {*named}:  # scripts do not agree on their letters
            named = list(dict.fromkeys([*named, "m", "n", "n other"]))
        elif named == ["n"] and "n" in unknown:  # it may count the intercept, or not
            named = ["n", "n other"]
        hinted = vocabulary.hinted(slot.parameter.name, among) if unknown else []
        guesses = [*hinted, *(role for role in unknown if role not in taken)]
        if unknown and slot.parameter.examples:  # a number is no array
            guesses = [*hinted, "any example", *(role for role in guesses if role not in DATA[:3])]
        return named or list(dict.fromkeys(guesses))

    for chosen in islice(product(*map(choices, required)), 2000):
        roles = dict(zip(required, chosen, strict=True))
        if _is_consistent(site, roles):
            yield _with_optional(site, roles, optional)


def _is_consistent(site: Site, roles: Roles) -> bool:
    """One name has one role, and no two parameters of one call have the same."""
    given = [(s, role) for s, role in roles.items() if s.place in ("argument", "constructor")]
    once = [(s.place, r) for s, r in given if not (r.startswith(("any", "flag")) or _is_a_rate(site, s, r))]
    lent = {slot.parameter.name: role for slot, role in roles.items() if slot.place == "script"}
    once += [("argument", "theta")] * (lent.get("m") == "theta")  # beside a θ that is given, it is a count
    meanings = {(slot.parameter.name, role) for slot, role in given}
    return len(set(once)) == len(once) and len(meanings) == len(dict(meanings))


def guesses(site: Site, wanted: Sequence[str]) -> Iterator[Roles]:
    """Each way to hand out these roles with no regard to names."""
    required = [slot for slot in site.slots if site.needs(slot)]
    if len(required) == len(wanted):
        yield from (dict(zip(required, order, strict=True)) for order in permutations(wanted))


def names_an_intercept(site: Site, roles: Roles) -> bool:
    """Such a reading comes first: beside `b`, `m` is a slope."""
    return any(role == "intercept" and site.offers(slot, [role]) for slot, role in roles.items())


def _is_a_rate(site: Site, slot: Slot, role: str) -> bool:
    """The slope and the intercept may each have one, told apart by a number or a suffix."""
    name = vocabulary.snake(slot.parameter.name)
    suffixed = re.search(r"(\d|_[wbmc]|_bias|_weights?)$", name)
    return role == "rate" and bool(suffixed and site.suggested(slot.parameter.name, ["rate"]))


def suits(site: Site, slot: Slot, role: str) -> bool:
    """Whether an optional parameter's name and default both allow the role."""
    return bool(site.offers(slot, [role])) and _default_suits(site, slot, role)


def _with_optional(site: Site, roles: Roles, optional: Sequence[str]) -> Roles:
    offers = {
        slot: [r for r in site.offers(slot, optional) if _default_suits(site, slot, r)]
        for slot in site.slots
        if not (site.needs(slot) or _is_placeholder(site, slot))
    }
    # To a loss, `alpha` is the penalty only if it reads it and nothing else is.
    rates = [slot for slot in offers if "rate" not in optional and site.offers(slot, ["rate"])]
    for slot in sorted(offers, key=lambda slot: (slot in rates, len(offers[slot]), not site.default(slot))):
        if slot in rates and (site.is_unread(slot) or "penalty" in roles.values()):
            continue
        # A constructor's `lr` and `fit`'s `lr` are one thing; `lr` and `alpha` are two.
        name = vocabulary.snake(slot.parameter.name)
        taken = {role for other, role in roles.items() if vocabulary.snake(other.parameter.name) != name}
        if free := [role for role in offers[slot] if role not in taken or _is_a_rate(site, slot, role)]:
            roles[slot] = free[0]
        elif offers[slot] == ["penalty"]:
            roles[slot] = "other penalty"
    return roles


def _is_placeholder(site: Site, slot: Slot) -> bool:
    """A plain loss and gradient may both take a strength only to be called like their penalised twins."""
    if not slot.parameter.ignored or vocabulary.says(site.name, "regularised"):
        return False
    every = (p for function in site.host.inventory.functions.values() for p in function.parameters)
    return sum(p.name == slot.parameter.name and p.ignored for p in every) > 1


def _default_suits(site: Site, slot: Slot, role: str) -> bool:
    default = site.default(slot)
    if slot.place == "attribute" and default == 0 and role in ("steps", "inverse_penalty"):
        return False  # the fit has yet to fill it in
    number = isinstance(default, int | float) and not isinstance(default, bool)
    if role in ("X", "y", "table", "theta") and default is ...:
        return True
    if role == "intercept":
        return number and abs(default) != 1  # a 1 or a −1 more likely fills a column
    if role in ("X", "y", "table", "theta", "prediction", "seed", "m", "n", "classes", "row_weights"):
        return default is None or (number and role in ("n", "classes"))
    if role == "steps":
        return default is None or (number and not 0 < default < 1)
    if role == "penalty" and isinstance(default, float) and vocabulary.has_role(slot.parameter.name, "rate"):
        return not 0.9 <= default < 1  # such a `gamma` is momentum, or the rate's decay
    if role == "batch":  # a word may stand for all the rows
        return number or default is None or isinstance(default, str)
    return number or (default is None and role in ("rate", "degree"))
