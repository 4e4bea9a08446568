"""What a name suggests. The words themselves are in vocabulary.toml."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

_WORDS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
_FILLER = set(_WORDS["filler"].split())


@cache
def snake(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


@cache
def _pattern(section: str, key: str, whole: bool) -> re.Pattern[str]:
    words = _WORDS[section][key]
    return re.compile(f"^(?:{words})$" if whole else f"(?:^|_)(?:{words})\\d*(?:_|$)", re.VERBOSE)


@cache
def has_role(name: str, role: str) -> bool:
    full = snake(name)
    bare = "_".join(word for word in full.split("_") if word not in _FILLER) or full.rpartition("_")[2]
    return bool(_pattern("roles", role, True).match(full) or _pattern("roles", role, True).match(bare))


def roles(name: str, among: Iterable[str]) -> list[str]:
    return [role for role in among if has_role(name, role)]


@cache
def is_known(name: str) -> bool:
    return bool(roles(name, _WORDS["roles"]))


def hinted(name: str, among: Iterable[str]) -> list[str]:
    """The roles that a part of the name has, or that the name starts or ends with."""
    words = snake(name).split("_")
    ends = [end for size in range(4, len(name)) for end in (name[:size], name[-size:])]
    return [role for role in among if any(has_role(part, role) for part in (*words, *ends))]


def suggests(name: str, kind: str) -> bool:
    return bool(_pattern("kinds", kind, False).search(snake(name)))


@cache
def kind(name: str) -> str | None:
    return next((key for key in _WORDS["kinds"] if suggests(name, key)), None)


@cache
def family(name: str) -> str | None:
    found = (key for key in _WORDS["families"] if _pattern("families", key, False).search(snake(name)))
    return next(found, None)


def says(name: str, word: str) -> bool:
    """Whether the name contains such a word."""
    return bool(_pattern("words", word, False).search(snake(name)))


def is_a(name: str, word: str) -> bool:
    """Whether the whole name is such a word."""
    return bool(_pattern("words", word, True).match(snake(name)))


def mentions(names: Iterable[str], word: str) -> bool:
    return any(is_a(name, word) for name in names)
