"""Why a definition that runs as a trainer may not be meant as one. It can then conform, but not fail."""

from fitspec.oracles.families import LINEAR, Family
from fitspec.targets.binding import vocabulary
from fitspec.targets.binding.kinds import argument_roles
from fitspec.targets.binding.sites import Site
from fitspec.targets.estimator import Estimator


def about(site: Site, estimator: Estimator, likeliest: Family) -> str | None:
    if not site.chosen and (_is_idle(site, estimator) or not _is_named_as_one(site, estimator)):
        return f"it is not clear that it trains; --bind {estimator.label}={site.name} would say so"
    if likeliest is LINEAR and estimator.family is not LINEAR:
        return "nothing in it speaks of a classifier"
    scalers = any(vocabulary.says(name, "rescales") for name in site.host.inventory.functions)
    if scalers and vocabulary.says(site.function.name, "coordinates") and not estimator.rescales:
        return "it may expect columns of length 1"
    return None


def _is_idle(site: Site, estimator: Estimator) -> bool:
    """Whether it is given θ, and has no loop or setting with which to improve it."""
    return "theta" in argument_roles(site) and not (site.function.loops or estimator.knobs or site.owner)


def _is_named_as_one(site: Site, estimator: Estimator) -> bool:
    name, kind = site.function.name, vocabulary.kind(site.function.name)
    if kind in ("trainer", "gradient") or name == "__init__" or site.partner:
        return True
    if any(vocabulary.says(name, word) for word in ("regression", "linear_regression")):
        return True
    if vocabulary.says(name, "result") and not site.owner:
        return True
    parts = site.name.split(".")
    placed = any(vocabulary.family(part) or vocabulary.kind(part) == "trainer" for part in parts)
    return "steps" in estimator.knobs and (kind == "perhaps" or (placed and "rate" in estimator.knobs))
