"""Other forms of a recipe, which are worth a trial once it runs."""

from collections.abc import Iterator
from dataclasses import replace

from fitspec.targets.binding import vocabulary
from fitspec.targets.binding.recipes import Recipe


def without(recipe: Recipe, role: str) -> Recipe:
    needed = [slot for slot, held in recipe.roles.items() if held == role and recipe.site.needs(slot)]
    roles = {slot: held for slot, held in recipe.roles.items() if held != role}
    return replace(recipe, roles=roles, fixed={**recipe.fixed, **dict.fromkeys(needed, 1)})


def recast(recipe: Recipe, role: str, other: str) -> Recipe | None:
    """The same recipe with one role read as another, if the name allows it."""
    slots = [slot for slot, held in recipe.roles.items() if held == role]
    allowed = "inverse_penalty" in (role, other) or all(recipe.site.offers(slot, [other]) for slot in slots)
    if slots and allowed and other not in recipe.roles.values():
        return replace(recipe, roles=recipe.roles | dict.fromkeys(slots, other))
    return None


def on_every_row(recipe: Recipe) -> Recipe | None:
    """The recipe with nothing held out for validation, if it has such an option."""
    slots = [slot for slot in recipe.site.slots if vocabulary.is_a(slot.parameter.name, "holdout_option")]
    return replace(recipe, fixed=dict.fromkeys(slots, 0.0)) if slots else None


def switched_on(recipe: Recipe) -> Iterator[Recipe]:
    """The recipe with each value that might turn a penalty on, given to an option that is off."""
    for slot in recipe.site.slots if "penalty" in recipe.knobs else ():
        default = recipe.site.default(slot)
        default = False if recipe.roles.get(slot) == "flag" else default
        if recipe.roles.get(slot, "flag") == "flag" and vocabulary.is_a(
            slot.parameter.name, "penalty_option"
        ):
            values = (
                [True]
                if default is False
                else ["l2", "L2", "ridge"]
                if str(default).lower() == "none"
                else []
            )
            yield from (replace(recipe, switch={slot: value}) for value in values)


def without_decay(recipe: Recipe) -> Iterator[Recipe]:
    """Zero, one or infinity turns a rate's decay off, depending on its formula."""
    slots = [slot for slot, role in recipe.roles.items() if role == "decay" and recipe.site.needs(slot)]
    for value in (0.0, 1e12) if slots else ():
        yield replace(recipe, fixed={**recipe.fixed, **dict.fromkeys(slots, value)})


def may_not_stop(recipe: Recipe) -> bool:
    """Whether it seems to loop until it converges, which at a tiny rate could take for ever."""
    function = recipe.site.function
    tests = "tolerance" in recipe.knobs or bool({"abs", "norm", "allclose"} & function.uses)
    return function.loops and tests and "steps" not in recipe.knobs


def can_repeat(recipe: Recipe) -> bool:
    """Whether it has a rate but no count, and each call can go on from where the last one ended."""
    have, site = set(recipe.roles.values()), recipe.site
    resumes = "theta" in have or (site.owner is not None and site.function.name != "__init__")
    return resumes and "rate" in have and "steps" not in have and not recipe.table


def seems_one_step(recipe: Recipe) -> bool:
    function = recipe.site.function
    straight = not (function.loops or "range" in function.uses or vocabulary.is_a(function.name, "fit"))
    return straight or vocabulary.says(function.name, "single_step")


def repeated(recipe: Recipe, expressions: tuple[str, ...]) -> Recipe:
    """The call in a loop. `expressions` reach the parameters that it returns."""
    theta = f"np.concatenate([{', '.join(f'np.ravel({text})' for text in expressions)}])"
    theta = f"np.roll({theta}, 1)" if recipe.layout.ones.endswith("last") else theta
    return replace(recipe, carry=(f"theta = {theta}",) if "theta" in recipe.roles.values() else ())
