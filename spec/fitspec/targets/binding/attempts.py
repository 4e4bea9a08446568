"""Tries one definition as each operation that its kind allows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from fitspec.oracles.families import LINEAR, LOGISTIC, SOFTMAX
from fitspec.targets.binding import (
    context,
    formulas,
    helpers,
    loops,
    metrics,
    misgivings,
    named,
    recipes,
    trainers,
    vocabulary,
)
from fitspec.targets.binding.kinds import FORMULAS, argument_roles, families_of, returns_a
from fitspec.targets.binding.sites import DATA, Site, Unbound, Unrelated
from fitspec.targets.bound import Bound
from fitspec.targets.host import Function, Parameter

_STATE = ("X", "y", "theta", "intercept", "penalty", "inverse_penalty", "m", "n", "classes")


def bind(site: Site, kind: str | None) -> list[Bound]:
    """Raises `Unbound` with the first obstacle if it is no operation at all."""
    operation = None if site.mode and kind != "trainer" else named.operation_of(site)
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
        for slot in site.unnamed(recipes.ROLES if kind == "trainer" else formulas.NAMED)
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
    elif site.mode:  # a flag asks for its derivative
        if kind == "sigmoid":
            yield partial(helpers.activation, site, "sigmoid_derivative", claimed=True)
        else:
            yield partial(_formula, site, "gradient", claimed=True)
        return
    elif kind == "cross_validation":
        yield partial(loops.bind, site)
    elif kind in ("kfold", "polynomial_features"):
        yield partial(getattr(helpers, kind), site)
    elif single and kind in ("sigmoid", "sigmoid_derivative", "softmax"):
        yield partial(helpers.activation, site, kind, claimed=not function.attributes)
    elif single and kind == "perhaps":
        yield partial(helpers.activation, site, "sigmoid", claimed=False)
    for metric in metrics.METRICS:
        if kind == metric or (kind in (*metrics.METRICS, "scores") and returns_a(site, metric)):
            yield partial(metrics.bind, site, metric)
    if found or kind is None:
        return
    claim = {"mean_squared_error": "loss", "probability": "prediction", "sigmoid": "prediction"}.get(
        kind, kind
    )
    if kind == "perhaps":
        yield from (partial(_formula, site, each, returns_a(site, each)) for each in FORMULAS)
    elif claim in ("loss", "gradient") and len(function.returns) > 1:  # it may return both
        for each in (claim, "gradient" if claim == "loss" else "loss"):
            yield partial(
                _formula, site, each, vocabulary.suggests(function.name, each) or returns_a(site, each)
            )
    elif claim in FORMULAS:
        yield partial(_formula, site, claim, claimed=True)


def _steps_from_predictions(site: Site) -> bool:
    given = any(site.offers(slot, ["prediction"]) for slot in site.unnamed(recipes.ROLES))
    roles = argument_roles(site)
    return given and {"rate", "theta"} <= roles and "steps" not in argument_roles(_with_own(site), "constant")


def _with_own(site: Site) -> Site:
    return replace(site, constants=site.function.constants * (not site.function.foreign))


def _single_step(site: Site) -> Bound:
    """It cannot be repeated without new predictions, but one step reveals its gradient."""
    return formulas.Search(site, "gradient", families_of(site, "gradient"), True, stepped=True).bind()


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
        state = [name for name in state if not _fills_a_column(site, name)]
        claimed &= all(name in state or name.strip("_") in settings for name in function.attributes)
        # Beside the targets that it is given, `self.labels` may list the classes.
        claimed &= "y" not in argument_roles(site) or not any(
            vocabulary.is_a(name, "class_list") for name in state
        )
        # A constructor that takes one table is of no use once its every attribute is set.
        built = [slot for slot in site.slots if slot.place == "constructor" and site.needs(slot)]
        given = {role for slot in built for role in site.offers(slot, ["X", "y", "table"])}
        tabled = "table" in given and "y" not in given and {*state} == function.attributes
        # The sizes that a constructor takes from its X stand, whatever their names suggest.
        if "X" in given and not (
            tabled or any(vocabulary.mentions(each.uses, "stacks") for each in site.code[1:])
        ):
            state = [name for name in state if (name, "side") not in site.code[-1].usage.meanings]
        site = replace(site, attributes=(*site.attributes, *map(Parameter, state)), bare=site.bare or tabled)
    claimed &= kind == "prediction" or not vocabulary.mentions(function.uses, "rescales", "rounds")
    return formulas.Search(site, kind, families, claimed).bind()


def _fills_a_column(site: Site, name: str) -> bool:
    """`bias=-1` is what stands for the ones, unless descent changes it."""
    assert site.owner
    negative = any(p.name == name and p.default == -1 for p in site.owner.parameters)
    return negative and not any(
        replace(site, function=m).is_stepped(name) for m in site.owner.methods.values()
    )


def _with_constants(site: Site) -> Site:
    """A rate is not set without a count, since a small one might then never stop."""
    knobs = ["rate", "steps", "tolerance", "batch"]
    every = _with_own(site)
    if "steps" not in argument_roles(every, "constructor", "script", "constant"):
        every = replace(every, constants=(*every.constants, *_constants_of_callees(site)))
    slots = [slot for slot in every.slots if every.offers(slot, knobs)]
    counted = any("steps" in every.offers(slot, knobs) for slot in slots)
    return replace(site, constants=tuple(s.parameter for s in slots if counted and s.place == "constant"))


def _constants_of_callees(site: Site) -> Iterator[Parameter]:
    """`fit` may leave the loop to another function."""
    methods = site.owner.methods.values() if site.owner else ()
    callees = {f"{site.name.partition('.')[0]}.{method.name}": method for method in methods}
    callees |= site.host.inventory.functions
    for name, callee in callees.items():
        called = any(used.endswith(callee.name.rpartition("__")[2]) for used in site.function.uses)
        if called and name != site.name and vocabulary.kind(callee.name) == "trainer" and not callee.foreign:
            yield from (replace(constant, callee=name) for constant in callee.constants)


def _trainer(site: Site) -> Bound:
    site = _with_constants(site)
    search = trainers.Search(site, families_of(site, "trainer"))
    try:
        estimator = search.bind()
    except Unbound:
        if not search.ran or site.function.name == "__init__":
            raise
        estimator = replace(search, watched=True, moved=0, errors=[]).bind()
    owner, name = site.owner, site.function.name
    estimator.unsure = misgivings.about(site, estimator, search.families[0]) or estimator.unsure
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
