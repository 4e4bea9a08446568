"""Which operations one definition is: its name proposes a kind, and the binder for that kind tries it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.oracles.families import FAMILIES, LINEAR, LOGISTIC, SOFTMAX, Family
from fitspec.targets.binding import (
    context,
    formulas,
    helpers,
    loops,
    metrics,
    named,
    recipes,
    trainers,
    vocabulary,
)
from fitspec.targets.binding.sites import DATA, Site, Unbound, Unrelated
from fitspec.targets.bound import Bound
from fitspec.targets.host import Function, Parameter

FORMULAS = ("loss", "gradient", "prediction")
_KINDS = {"predict": "prediction", "descent": "trainer", "sgd": "trainer", "squares": "trainer"}
_CORE = ("trainer", "loss", "gradient")
_STATE = ("X", "y", "theta", "intercept", "penalty", "inverse_penalty", "m", "n", "classes")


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
    if kind in ("kfold", "cross_validation") and not function.foreign:
        calls = [
            vocabulary.kind(name) == "trainer" or vocabulary.says(name, "regression")
            for name in function.uses
        ]
        return "cross_validation" if any(calls) or kind == "cross_validation" else kind
    squares = ("**", "square") in function.usage.meanings or "square" in function.uses
    if (
        kind == "perhaps"
        and squares
        and vocabulary.says(function.name, "error")
        and not context.squashes(function)
    ):
        kind = "loss" if {"theta", "X", "y"} <= argument_roles(site) else kind
    if kind == "trainer" and _only_gives_a_gradient(site):
        return "gradient"
    if kind in ("unrelated", "other") or _squares_a_sigmoid(site):
        return None
    if kind != "trainer" and _trains(site, kind):
        kind = "trainer"
    elif kind in ("trainer", None) and _returns(site, "loss") and _returns(site, "gradient"):
        roles = argument_roles(site)  # what it returns says more than its name
        kind = "loss" if "theta" in roles and not roles & {"rate", "steps"} else kind
    return None if site.owner and kind == "trainer" and not _is_entry(site) else kind


def _only_gives_a_gradient(site: Site) -> bool:
    """Whether it is `step_gradient` or the like, with θ but no rate to step by."""
    function, roles = site.function, argument_roles(site, "constructor", "script", "constant")
    steps = any(word == "rate" for _, word in function.usage.meanings) or roles & {"rate", "steps"}
    named = vocabulary.suggests(function.name, "gradient") and vocabulary.says(function.name, "single_step")
    return named and "theta" in argument_roles(site) and not (steps or site.owner)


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
        alone = function.loops and not site.owner and _yields_parameters(site)
        return alone or ("rate" in own and bool({*function.returns} & {p.name for p in function.parameters}))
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
        and "theta" not in argument_roles(site)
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
    return name == "fit" or not (name.startswith("_") or any(name in method.uses for method in trainers))


def families_of(site: Site, kind: str) -> list[Family]:
    operation = site.chosen or (site.name if site.name in OPERATIONS else None)
    if operation is None:
        return context.families(site, kind)
    return [
        LOGISTIC if operation == "LogisticRegression" else FAMILIES.get(OPERATIONS[operation].chapter, LINEAR)
    ]


def bind(site: Site, kind: str | None) -> list[Bound]:
    """Raises `Unbound` with the first obstacle if it is no operation at all."""
    operation = named.operation_of(site)
    if operation and (site.name == operation or kind not in ("trainer", "probability", *FORMULAS)):
        bound = named.bind(site, operation)
        if operation in metrics.METRICS:
            metrics.refuse_relatives(bound)
        return [bound]
    found: list[Bound] = []
    problems = []
    for variant in _variants(site, kind):
        for attempt in _attempts(variant, kind, found):
            try:
                found.append(attempt())
            except Unbound as problem:
                problems.append(problem)
        if found or any(isinstance(problem, Unrelated) for problem in problems):
            break
    if not found:
        raise problems[0] if problems else Unbound("its name is not that of an operation")
    return found


def _variants(site: Site, kind: str | None) -> Iterator[Site]:
    """A method may need its data set as attributes, another called first, or its constructor left out."""
    function = site.function
    partners = [replace(site, partner=partner) for partner in _partners(site, kind)]
    yield from [*partners, site] if kind == "trainer" else [site, *partners]
    if not site.owner or function.static or function.foreign or function.name == "__init__":
        return
    data = tuple(Parameter(name) for name in sorted(function.attributes) if vocabulary.roles(name, DATA[:5]))
    if kind == "trainer" and data and not {"X", "y"} <= argument_roles(site):
        yield replace(site, attributes=(*site.attributes, *data))
    called = {name for each in site.code for name in each.uses}
    for method in site.owner.methods.values() if kind == "trainer" else ():
        idle = method.name not in called and not any(parameter.required for parameter in method.parameters)
        if idle and method.name != "__init__" and vocabulary.is_a(method.name, "prepares"):
            yield replace(site, before=method.name)
    if any(
        slot.place == "constructor"
        for slot in site.unnamed(recipes.ROLES if kind == "trainer" else formulas.ROLES)
    ):
        state = [name for name in sorted(function.attributes) if vocabulary.roles(name, recipes.ROLES)]
        yield replace(site, bare=True, attributes=tuple(map(Parameter, state)) * (kind == "trainer"))


def _partners(site: Site, kind: str | None) -> Iterator[Function]:
    """The slope and the intercept, or their gradients, may each have a function of their own."""
    function, peers = site.function, site.owner.methods if site.owner else site.host.inventory.functions
    for peer in peers.values():
        if peer is function or not vocabulary.says(peer.name, "intercept"):
            continue
        if kind == "gradient" and vocabulary.kind(peer.name) == kind:
            yield from [peer] * (peer.parameters == function.parameters)
        elif kind == "trainer" and vocabulary.says(function.name, "slope") and len(function.returns) == 1:
            yield from [peer] * (vocabulary.kind(peer.name) in (None, "perhaps"))


def _attempts(site: Site, kind: str | None, found: list[Bound]) -> Iterator[Callable[[], Bound]]:
    function = site.function
    single = sum(parameter.required for parameter in function.parameters) == 1
    if kind == "trainer":
        yield partial(_single_step if _steps_from_predictions(site) else _trainer, site)
    elif kind == "cross_validation":
        yield partial(loops.bind, site)
    elif kind in ("kfold", "polynomial_features"):
        yield partial(getattr(helpers, kind), site)
    elif single and kind in ("sigmoid", "sigmoid_derivative", "softmax"):
        yield partial(helpers.activation, site, kind, claimed=not function.attributes)
    elif single and kind == "perhaps":
        yield partial(helpers.activation, site, "sigmoid", claimed=False)
    for metric in metrics.METRICS:
        if kind == metric or (kind in (*metrics.METRICS, "scores") and _returns(site, metric)):
            yield partial(metrics.bind, site, metric)
    if found or kind is None:
        return
    claim = {"mean_squared_error": "loss", "probability": "prediction", "sigmoid": "prediction"}.get(
        kind, kind
    )
    if kind == "perhaps":
        yield from (partial(_formula, site, each, _returns(site, each)) for each in FORMULAS)
    elif claim in ("loss", "gradient") and len(function.returns) > 1:  # it may return both
        for each in (claim, "gradient" if claim == "loss" else "loss"):
            yield partial(
                _formula, site, each, vocabulary.suggests(function.name, each) or _returns(site, each)
            )
    elif claim in FORMULAS:
        yield partial(_formula, site, claim, claimed=True)


def _steps_from_predictions(site: Site) -> bool:
    given = any(site.offers(slot, ["prediction"]) for slot in site.unnamed(recipes.ROLES))
    return given and {"rate", "theta"} <= argument_roles(site) and "steps" not in argument_roles(site)


def _single_step(site: Site) -> Bound:
    """It cannot be repeated without new predictions, but one step reveals its gradient."""
    return formulas.Search(site, "gradient", families_of(site, "gradient"), True, stepped=True).bind()


def _returns(site: Site, kind: str) -> bool:
    """Whether it returns several things, one of which is named as this kind."""
    names = site.function.returns
    return len(names) > 1 and any(name.isidentifier() and vocabulary.kind(name) == kind for name in names)


def _formula(site: Site, kind: str, claimed: bool) -> Bound:
    function, families = site.function, families_of(site, kind)
    if kind == "prediction":
        families = [family for family in families if family is not SOFTMAX] + [SOFTMAX] * (
            families != [LINEAR]
        )
        claimed &= families != [SOFTMAX]
    elif families == [LINEAR] and vocabulary.says(function.name, "likelihood"):
        raise Unrelated("a Gaussian likelihood is not a loss of the specification")
    if site.owner:
        if kind == "prediction" and not any(
            vocabulary.has_role(p.name, "theta") for p in function.parameters
        ):
            raise Unbound("it is checked as part of the fitted model")
        settings = {slot.parameter.name.strip("_") for slot in site.slots if slot.place == "constructor"}
        state = [name for name in sorted(function.attributes) if vocabulary.roles(name, _STATE)]
        state = [
            name for name in state if name.strip("_") not in settings or vocabulary.roles(name, _STATE[:4])
        ]
        claimed &= all(name in state or name.strip("_") in settings for name in function.attributes)
        # A constructor that takes one table is of no use once its every attribute is set.
        built = [slot for slot in site.slots if slot.place == "constructor" and site.needs(slot)]
        tabled = any(site.offers(slot, ["table"]) for slot in built) and {*state} == function.attributes
        site = replace(site, attributes=(*site.attributes, *map(Parameter, state)), bare=site.bare or tabled)
    claimed &= kind == "prediction" or not vocabulary.mentions(function.uses, "rescales", "rounds")
    return formulas.Search(site, kind, families, claimed).bind()


def _with_constants(site: Site) -> Site:
    """A rate is not set without a count, since a small one might then never stop."""
    knobs = ["rate", "steps", "tolerance", "batch"]
    every = replace(site, constants=site.function.constants * (not site.function.foreign))
    slots = [slot for slot in every.slots if every.offers(slot, knobs)]
    counted = any("steps" in every.offers(slot, knobs) for slot in slots)
    return replace(site, constants=tuple(s.parameter for s in slots if counted and s.place == "constant"))


def _trainer(site: Site) -> Bound:
    site = _with_constants(site)
    search = trainers.Search(site, families_of(site, "trainer"))
    try:
        estimator = search.bind()
    except Unbound:
        if not search.ran or site.function.name == "__init__":
            raise
        estimator = replace(search, watched=True).bind()
    owner = site.owner
    name, kind = site.function.name, vocabulary.kind(site.function.name)
    evident = kind in ("trainer", "gradient") or name == "__init__" or vocabulary.says(name, "regression")
    evident |= bool(site.partner) or (vocabulary.says(name, "result") and not owner)
    evident |= kind == "perhaps" and "steps" in estimator.knobs
    idle = "theta" in argument_roles(site) and not (site.function.loops or estimator.knobs or site.owner)
    if not site.chosen and (idle or not evident):
        estimator.unsure = (
            f"it is not clear that it trains; --bind {estimator.label}={site.name} would say so"
        )
    if owner and name != "fit" and "fit" in owner.methods:  # `predict` may need what only `fit` keeps
        estimator.unanswered = None
    if owner and estimator.family is LOGISTIC and "probability" not in estimator.queries:
        certain = site.chosen or vocabulary.is_a(owner.name, "certain")
        refused = any(vocabulary.is_a(name, "probability") for name in owner.methods)
        if not certain and (refused or not any(map(context.squashes, owner.methods.values()))):
            raise Unbound(
                "it gives no probabilities, so it may not be logistic regression; choose its loss with --set"
            )
    return estimator
