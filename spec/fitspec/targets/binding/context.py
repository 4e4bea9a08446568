"""Which model a definition belongs to, judging by its name, its code and the company it keeps."""

from fitspec.oracles.families import FAMILIES, LINEAR, LOGISTIC, SOFTMAX, Family
from fitspec.targets.binding import vocabulary
from fitspec.targets.binding.sites import Site
from fitspec.targets.host import Function


def squashes(function: Function) -> bool:
    return vocabulary.mentions(function.uses, "squashes")


def families(site: Site, kind: str) -> list[Family]:
    """The likeliest first. A family left out is one that it must not pass as.

    A logistic gradient with no sigmoid is a correct linear gradient, so values alone cannot decide.
    """
    function = site.function
    names = [function.name, *([site.owner.name] if site.owner else [])]
    if kind in ("trainer", "gradient"):
        names.reverse()  # `mse_gradient` says less than its class's name does
    hints = [hint for hint in map(vocabulary.family, names) if hint]
    if vocabulary.says(function.name, "likelihood") or hints == ["logistic", "softmax"]:
        hints.reverse()  # every model has a likelihood, and a softmax has a cross-entropy
    named = next(iter(hints), None)
    if "exp" in function.uses and site.owner and vocabulary.is_a(site.owner.name, "linear_model"):
        named = None  # a classifier is a linear model too
    if not squashes(function) and vocabulary.says(names[0], "linear_regression"):
        return [LINEAR]
    classifier = [LOGISTIC, SOFTMAX]
    if named == "softmax" or any(vocabulary.kind(name) == "softmax" for name in function.uses):
        classifier.reverse()
    if (
        named
        and FAMILIES[named] is LINEAR
        and not (squashes(function) and kind != "trainer" and site.owner is None)
    ):
        return [LINEAR]
    if named and FAMILIES[named] is not LINEAR:
        return classifier
    if squashes(function) or (
        site.owner and any(vocabulary.is_a(m, "probability") for m in site.owner.methods)
    ):
        return [*classifier, LINEAR]
    if not _among_classifiers(site, kind):
        return [LINEAR, *classifier]
    return [*classifier, LINEAR] if kind == "prediction" else classifier  # it may be meant to give the score


def _among_classifiers(site: Site, kind: str) -> bool:
    """Whether the code around it is logistic regression alone, in which nothing else plays its part."""
    peers = site.owner.methods if site.owner else site.host.inventory.functions
    kinds = [(vocabulary.kind(name), peer) for name, peer in peers.items() if name != site.function.name]
    logistic = any(k in ("sigmoid", "softmax") or (k == "loss" and squashes(peer)) for k, peer in kinds)
    linear = any(
        vocabulary.family(peer.name) == "linear" or (k == "loss" and not squashes(peer)) for k, peer in kinds
    )
    replaced = any(k == kind and squashes(peer) for k, peer in kinds)
    return kind != "loss" and logistic and not linear and not replaced
