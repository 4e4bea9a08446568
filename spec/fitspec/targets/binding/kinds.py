"""The kind of operation that a definition seems to be, by its name, parameters and result."""

from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.oracles.families import FAMILIES, LINEAR, LOGISTIC, Family
from fitspec.targets.binding import (
    context,
    recipes,
    vocabulary,
)
from fitspec.targets.binding.sites import Site

FORMULAS = ("loss", "gradient", "prediction")
_KINDS = {"predict": "prediction", "descent": "trainer", "sgd": "trainer", "squares": "trainer"}
_CORE = ("trainer", "loss", "gradient")


def kind_of(site: Site) -> str | None:
    function, operation = site.function, site.chosen
    if operation in ESTIMATORS:
        return "trainer"
    if operation:
        ending = operation.partition("_")[2] if operation.startswith((*FAMILIES, "least")) else ""
        return _KINDS.get(ending, ending or operation)
    if site.owner and function.name == "split" and vocabulary.kind(site.owner.name) == "kfold":
        return "kfold"
    kind = "trainer" if function.name == "__init__" else vocabulary.kind(function.name)
    if kind == "kfold" and any(map(vocabulary.names_a_trainer, function.uses)):
        return "cross_validation"
    result, *more = function.returns or ("",)
    if kind == "loss" and not more and result.isidentifier() and vocabulary.kind(result) == "gradient":
        kind = "gradient"
    if kind == "trainer" and _only_gives_a_gradient(site):
        return "gradient"
    if kind == "prediction" and "input" in function.reads:  # it asks for its rows
        return None
    if kind in ("unrelated", "other") or _squares_a_sigmoid(site):
        return None
    if kind == "perhaps" and _is_squared_error(site):
        kind = "loss"
    if kind != "trainer" and _trains(site, kind):
        kind = "trainer"
    elif kind in ("trainer", None) and returns_a(site, "loss") and returns_a(site, "gradient"):
        roles = argument_roles(site)  # what it returns says more than its name
        kind = "loss" if "theta" in roles and not roles & {"rate", "steps"} else kind
    return None if site.owner and kind == "trainer" and not _is_entry(site) else kind


def _is_squared_error(site: Site) -> bool:
    """Whether it is named as an error, takes θ and data, and squares something."""
    function = site.function
    squares = "squares" in function.usage.marks or "square" in function.uses
    named = vocabulary.says(function.name, "error") and {"theta", "X", "y"} <= argument_roles(site)
    return named and squares and not context.squashes(function)


def _only_gives_a_gradient(site: Site) -> bool:
    """Whether it is `step_gradient` or the like, or returns slopes, and has no rate to step by."""
    function, roles = site.function, argument_roles(site, "constructor", "script", "constant")
    steps = any(word == "rate" for _, word in function.usage.meanings) or roles & {"rate", "steps"}
    named = vocabulary.suggests(function.name, "gradient") and vocabulary.says(function.name, "single_step")
    named |= vocabulary.is_a(function.name, "solvers_gradient")
    named &= "theta" in argument_roles(site)
    named |= bool(function.returns) and all(vocabulary.is_a(name, "slopes") for name in function.returns)
    return named and not (steps or site.owner)


def _squares_a_sigmoid(site: Site) -> bool:
    """Whether its name says that it is the other model, which fits a sigmoid by least squares."""
    function = site.function
    return vocabulary.says(function.name, "squares") and "sigmoid" in map(vocabulary.kind, function.uses)


def argument_roles(site: Site, *places: str) -> set[str]:
    among = ["X", "y", "table", "theta", "rate", "steps"]
    found = {role for s in site.slots if s.place in ("argument", *places) for role in site.offers(s, among)}
    return found | ({"X", "y"} if "table" in found else set())


def _trains(site: Site, kind: str | None) -> bool:
    """Whether its parameters make it a trainer, though its name does not say so."""
    function, own, every = site.function, argument_roles(site), argument_roles(site, "constructor", "script")
    if "steps" in own and {"X", "y"} <= every:  # only a trainer is told how many steps to take on data
        return kind in ("perhaps", None, *FORMULAS)
    if kind == "gradient":  # it returns the θ that it was given, or needs none
        alone = function.loops and ("rate" in own if site.owner else _yields_parameters(site))
        given = {*function.returns} & {p.name for p in function.parameters}
        named = [bool(vocabulary.roles(name, ["theta", "intercept"])) for name in function.returns]
        return (
            alone
            or ("rate" in own and {*named} == {True})
            or any("rate" in own or site.is_stepped(name) for name in given)
        )
    if kind == "loss" and len(function.returns) == 1:
        return "rate" in own and _yields_parameters(site)
    if kind in ("perhaps", None) and _yields_parameters(site):
        return True
    if kind == "perhaps" and (not site.owner or vocabulary.says(function.name, "regression")):
        return {"X", "y"} <= every and ("theta" not in every or bool({"rate", "steps"} & every))
    return kind is None and _is_last_hope(site)


def _yields_parameters(site: Site) -> bool:
    """Whether it takes data and returns what is named as parameters, or what a solver gave."""
    returns, given = site.function.returns, argument_roles(site, "constructor", "script")
    named = any(name.isidentifier() and vocabulary.has_role(name, "theta") for name in returns)
    takes_data = {"X", "y"} <= argument_roles(site, "script")
    named |= bool(returns) and takes_data and vocabulary.says(site.function.name, "result")
    solved = any(vocabulary.says(text, "solves") or ").I" in text for text in returns)
    open_names = len(site.unnamed(recipes.ROLES))
    return (
        (named or solved)
        and not any(site.needs(s) and site.offers(s, ["theta"]) for s in site.slots if s.place == "argument")
        and len(given & {"X", "y"}) + open_names >= 2
    )


def _is_last_hope(site: Site) -> bool:
    """Whether it takes just X and y, in a regression class with no `fit` or a file with nothing better."""
    owner, inventory = site.owner, site.host.inventory
    required = [p.name for p in site.function.parameters if p.required]
    if owner:
        alone = vocabulary.says(owner.name, "regression") and not any(
            vocabulary.says(m, "fit") for m in owner.methods
        )
    else:
        alone = not (inventory.classes or any(vocabulary.kind(name) in _CORE for name in inventory.functions))
    return alone and len(required) == 2 and all(map(vocabulary.has_role, required, "Xy"))


def _is_entry(site: Site) -> bool:
    """Whether a user would call this method to fit, and not only the class's other methods."""
    assert site.owner
    name = site.function.name
    trainers = [
        m for m in site.owner.methods.values() if vocabulary.kind(m.name) == "trainer" and m.name != name
    ]
    if name == "__init__":
        return "predict" in site.owner.methods and all(m.name in site.function.uses for m in trainers)
    return name in ("fit", "__call__") or not (
        name.startswith("_") or any(name in method.uses for method in trainers)
    )


def families_of(site: Site, kind: str) -> list[Family]:
    operation = site.chosen or (site.name if site.name in OPERATIONS else None)
    if operation is None:
        return context.families(site, kind)
    return [
        LOGISTIC if operation == "LogisticRegression" else FAMILIES.get(OPERATIONS[operation].chapter, LINEAR)
    ]


def returns_a(site: Site, kind: str) -> bool:
    """Whether it returns several things, one of which is named as this kind."""
    names = site.function.returns
    return len(names) > 1 and any(name.isidentifier() and vocabulary.kind(name) == kind for name in names)
