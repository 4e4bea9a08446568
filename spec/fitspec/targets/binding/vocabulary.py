"""What a name suggests. The words themselves are in vocabulary.toml."""

import re
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

_WORDS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
_FILLER = set(_WORDS["filler"].split())
_SPELLINGS = _WORDS["spellings"].split()


@cache
def snake(name: str) -> str:
    name = re.sub(
        r"^_[A-Za-z]\w*?__(?=[A-Za-z])", "", name
    )  # the class that Python puts before a private name
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


@cache
def _respelt(name: str) -> str:
    """The name with near misses corrected, and words that run together set apart: `trian`, `hingeloss`."""

    def corrected(word: str) -> str:
        if len(word) < 5 or word.removesuffix("s") in _SPELLINGS:
            return word
        known = "|".join(_SPELLINGS)
        apart = re.sub(f"^({known})(?=...)|(?<=...)({known})$|(?<=^[bmw])gradient$", r"_\g<0>_", word)
        return apart if apart != word else next(iter(get_close_matches(word, _SPELLINGS, 1, 0.8)), word)

    return snake("_".join(map(corrected, snake(name).split("_"))))


@cache
def _pattern(section: str, key: str, whole: bool) -> re.Pattern[str]:
    words = _WORDS[section][key]
    return re.compile(f"^(?:{words})$" if whole else f"(?:^|_)(?:{words})\\d*(?:_|$)", re.VERBOSE)


@cache
def has_role(name: str, role: str) -> bool:
    if role not in _WORDS["roles"]:  # no name suggests it
        return False
    if name in _WORDS["capitals"]:
        return role in _WORDS["capitals"][name]
    as_written = any(_plays(snake(name), each) for each in _WORDS["roles"])
    return _plays(snake(name) if as_written else _respelt(name), role)


@cache
def _plays(full: str, role: str) -> bool:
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
    found = (key for text in (name, _respelt(name)) for key in _WORDS["kinds"] if suggests(text, key))
    return next(found, None)


@cache
def family(name: str) -> str | None:
    texts = snake(name), _respelt(name)
    found = (key for t in texts for key in _WORDS["families"] if _pattern("families", key, False).search(t))
    return next(found, None)


def says(name: str, word: str) -> bool:
    """Whether the name contains such a word."""
    return any(_pattern("words", word, False).search(text) for text in (snake(name), _respelt(name)))


def is_a(name: str, word: str) -> bool:
    """Whether the whole name is such a word."""
    return bool(_pattern("words", word, True).match(snake(name)))


def names_a_trainer(name: str) -> bool:
    return kind(name) == "trainer" or says(name, "regression")


def mentions(names: Iterable[str], *words: str) -> bool:
    return any(is_a(name, word) for name in names for word in words)
