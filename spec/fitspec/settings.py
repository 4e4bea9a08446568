"""Options from `[tool.fitspec]` in pyproject.toml, and how those given directly take their place."""

import ast
import os
import re
import tomllib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fitspec.errors import Misuse, suggestion
from fitspec.options import Options

# For each key: its description, its types, and the type of its items.
_Form = tuple[str, tuple[type, ...], type]
_FLAG: _Form = ("true or false", (bool,), object)
_LIST: _Form = ("a list of strings", (list,), str)
_STRINGS: _Form = ("a table of strings", (dict,), str)
_OPTIONS: dict[str, _Form] = {
    "full": _FLAG,
    "strict": _FLAG,
    "seed": ("a whole number", (int,), object),
    "timeout": ("a number of seconds", (int, float), object),
    "only": _LIST,
    "require": _LIST,
    "set": ("a table", (dict,), object),
    "bind": _STRINGS,
    "known-failures": _STRINGS,
}
_KEYS = {**_OPTIONS, "targets": _LIST, "exec": _LIST, "target": ("a table for each target", (dict,), dict)}


@dataclass(frozen=True)
class Settings:
    file: Path | None = None
    table: Mapping[str, Any] = field(default_factory=dict)

    @property
    def targets(self) -> list[str]:
        return [self._from_here(target) for target in self.table.get("targets", ())]

    @property
    def commands(self) -> list[str]:
        return self.table.get("exec", [])

    def options(self, target: str, given: Mapping[str, Any]) -> Options:
        """The settings for all targets, then those for this one, then what was given directly."""
        own = self.table.get("target", {})
        options = Options()
        for layer in (self.table, *(own[name] for name in own if _same(self._from_here(name), target))):
            options = overridden(options, {key.replace("-", "_"): layer.get(key) for key in _OPTIONS})
        return overridden(options, given)

    def _from_here(self, target: str) -> str:
        """Paths in the file start from its folder."""
        assert self.file
        place, name = split(target)
        path = self.file.parent / place
        return os.path.relpath(path) + name if path.exists() else target


def read(folder: Path) -> Settings:
    """The settings in the nearest pyproject.toml at or above `folder`."""
    files = (place / "pyproject.toml" for place in (folder, *folder.parents))
    if (file := next(filter(os.path.isfile, files), None)) is None:
        return Settings()
    try:
        tools = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool")
    except UnicodeDecodeError as error:
        raise Misuse(f"{file} is not UTF-8, as TOML must be: {error.reason} at byte {error.start}") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise Misuse(f"{file} cannot be read: {error}") from None
    table = tools.get("fitspec", {}) if isinstance(tools, dict) else {}
    _verify(table, _KEYS, f"{file}: [tool.fitspec]")
    for name, own in table.get("target", {}).items():
        _verify(own, _OPTIONS, f'{file}: [tool.fitspec.target."{name}"]')
    return Settings(file, table)


def _verify(table: Any, forms: Mapping[str, _Form], where: str) -> None:
    if not isinstance(table, dict):
        raise Misuse(f"{where} must be a table")
    for key, value in table.items():
        if key not in forms:
            raise Misuse(f"{where} has an unknown key, {key!r}{suggestion(key, forms)}")
        description, types, item_type = forms[key]
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if type(value) not in types or not all(isinstance(item, item_type) for item in items):
            dotted = key == "known-failures" and any(isinstance(item, dict) for item in items)
            raise Misuse(f"{where}: {key} must be {description}" + "; put each clause id in quotes" * dotted)
    for pattern, reason in table.get("known-failures", {}).items():
        if not reason.strip():
            raise Misuse(f"{where}: the known failure {pattern} needs a reason")


def overridden(options: Options, given: Mapping[str, Any]) -> Options:
    """Mappings are merged and other values replaced. None and an empty list change nothing."""
    changes: dict[str, Any] = {}
    for name, value in given.items():
        present = getattr(options, name)
        if value is None:
            continue
        if isinstance(present, Mapping):
            value = {**present, **value}
        elif isinstance(present, tuple):
            value = (value,) if isinstance(value, str) else tuple(value) or present
        changes[name] = value
    return replace(options, **changes)


def split(target: str) -> tuple[str, str]:
    """The place that a target names, and its `:Name` or nothing."""
    place, colon, name = target.rpartition(":")
    return (place, colon + name) if colon and name.isidentifier() else (target, "")


def _same(one: str, other: str) -> bool:
    return os.path.abspath(one) == os.path.abspath(other)


def literal(text: str) -> Any:
    """The value in `--set NAME=VALUE`: a Python literal, or else the text itself."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return text


def spelled(value: Any) -> str:
    """The inverse of `literal`."""
    if isinstance(value, str):
        return value if literal(value) == value else repr(value)
    return re.sub("inf$", "1e999", repr(value))
