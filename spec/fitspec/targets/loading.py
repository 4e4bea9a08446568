"""Find and import what `file.py`, `notebook.ipynb`, `folder` or `package.module`, with any `:Name`, means."""

import ast
import contextlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType, SimpleNamespace

from fitspec.errors import Unloadable
from fitspec.operations import OPERATIONS
from fitspec.targets import inventory
from fitspec.targets.facts import USER, home, is_installed
from fitspec.targets.script import Script, one_line


def load(spec: str | os.PathLike[str]) -> SimpleNamespace:
    """Load a target's definitions into this process, without running its driver code."""
    return inventory.namespace(inventory.definitions(*import_target(os.fspath(spec))))


def import_target(spec: str) -> tuple[ModuleType, str | None]:
    """The target's module, and the name selected in it."""
    place, colon, name = spec.rpartition(":")
    place, selected = (place, name) if colon and name.isidentifier() else (spec, None)
    unload()
    path = Path(place).absolute() if os.path.exists(place) else _in_working_directory(place)
    try:
        if path is None:
            _Importer([Path.cwd()], {}, None, selected)
            return importlib.import_module(place), selected
        return _import_path(Path(os.path.normpath(path)), selected), selected
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{place}.".startswith(f"{error.name}."):
            raise Unloadable(f"no file, folder or module is named {place}") from None
        raise Unloadable(one_line(error)) from error


def unload() -> None:
    """Make way for another target, whose files may have the same names."""
    for importer in [finder for finder in sys.meta_path if isinstance(finder, _Importer)]:
        sys.meta_path.remove(importer)
        sys.path[:] = [entry for entry in sys.path if entry not in importer.added]
        for name in {*importer.loaded, *importer.named}:
            sys.modules.pop(name, None)


def _in_working_directory(module: str) -> Path | None:
    parts = module.split(".")
    if parts[-1] in ("py", "ipynb") or not all(part.isidentifier() for part in parts):
        raise Unloadable(f"no such file: {module}")
    path = Path.cwd().joinpath(*parts)
    return next((p for p in (path / "__init__.py", path.with_suffix(".py")) if p.is_file()), None)


def _import_path(path: Path, selected: str | None) -> ModuleType:
    file = path / "__init__.py" if path.is_dir() else path
    if not file.is_file():
        raise Unloadable(f"{path} is not a package: it has no __init__.py. Name a file in it.")
    script = Script(file)
    imports = (n for *_, tree in script.cells if isinstance(tree, ast.Module) for n in ast.walk(tree))
    depth = max((n.level for n in imports if isinstance(n, ast.ImportFrom)), default=0)
    chain = [] if file.name == "__init__.py" else [file]  # the module and the packages around it
    for level, folder in enumerate(file.parents):
        if level >= depth and not (folder / "__init__.py").is_file():
            break
        chain.insert(0, folder)
    parts = [(link.name if link.is_dir() else link.stem).replace(".", "_") for link in chain]
    while parts[0] in sys.modules or parts[0] in sys.stdlib_module_names or _is_library(parts[0], chain[0]):
        parts[0] += "_"  # a user's `statistics.py` must not replace the real one
    named = {".".join(parts[: i + 1]): link for i, link in enumerate(chain)}
    _Importer([file.parent, chain[0].parent], named, script, selected)
    with contextlib.chdir(file.parent):  # where its author ran it, for `sys.path.append("..")`
        module = importlib.import_module(".".join(parts))
        sys.path[:] = [os.path.abspath(entry) if entry else entry for entry in sys.path]
    return module


def _is_library(name: str, link: Path) -> bool:
    """Whether a lone file has the name of an installed library, which it may well import."""
    found = link.is_file() and PathFinder.find_spec(name)
    return bool(found and found.origin and is_installed(Path(found.origin)))


class _Uncached(SourceFileLoader):
    """Imports in the ordinary way, as from an editable install, but leaves no `__pycache__`."""

    def set_data(self, path: str, data: object, *, _mode: int = 0) -> None:
        pass


class _Importer(MetaPathFinder, Loader):
    """Imports the user's own files as scripts. It stays installed, for imports inside functions."""

    def __init__(self, roots: list[Path], named: dict[str, Path], main: Script | None, selected: str | None):
        self.roots, self.named, self.main, self.selected = list(map(str, roots)), named, main, selected
        self.original_path = list(sys.path)
        self.loaded: dict[str, Script] = {}
        self.added = [
            entry for entry in {os.getcwd(): 0, **dict.fromkeys(self.roots)} if entry not in sys.path
        ]
        sys.path += self.added
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        importlib.invalidate_caches()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if link := self.named.get(name):
            file = link / "__init__.py" if link.is_dir() else link
            spec = ModuleSpec(name, self if file.is_file() else None, origin=str(file))
            spec.submodule_search_locations = [str(link)] if link.is_dir() else None
            spec.has_location = file.is_file()
            return spec
        own = self._find_own(name, path)
        found = own or PathFinder.find_spec(name, path)
        if found and found.origin and isinstance(found.loader, SourceFileLoader):
            if own:
                found.loader = self
            elif home(name) == USER and (path or not is_installed(Path(found.origin))):
                found.loader = _Uncached(name, found.origin)
        return found

    def _find_own(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if path is not None:
            bare_folder = not getattr(sys.modules.get(top), "__file__", None)
            own = top in self.loaded or top in self.named or (bare_folder and self._find_own(top, None))
            return PathFinder.find_spec(name, path) if own else None
        if top in sys.stdlib_module_names:
            return None
        beside = PathFinder.find_spec(name, self.roots)
        if beside and beside.origin and not (self.main and beside.origin == str(self.main.path)):
            return None if is_installed(Path(beside.origin)) else beside
        usual = PathFinder.find_spec(name, self.original_path)
        if usual and usual.origin:
            return None
        added = [os.path.abspath(entry) for entry in sys.path if entry not in self.original_path]
        above = [str(folder.parent) for folder in Path(self.roots[0], "_").parents if folder.name == name]
        # `models/linear.py` imports `tools.maths` as if run from the project's folder.
        above += [str(project) for project in Path(self.roots[0]).parents[:2] if (project / name).is_dir()]
        above += [
            str(project) for project in Path(self.roots[0]).parents[:1] if (project / f"{name}.py").is_file()
        ]
        found = PathFinder.find_spec(name, [*added, *self.roots, *above])
        if found and (is_installed(Path(found.origin)) if found.origin else usual and not beside):
            return None
        return found

    def exec_module(self, module: ModuleType) -> None:
        path = Path(str(module.__file__))
        is_main = self.main is not None and path == self.main.path and module.__name__ in self.named
        script = self.main if self.main and is_main else Script(path, lenient=module.__name__ in self.named)
        self.loaded[module.__name__] = script
        vars(module)["__scripts__"] = self.loaded
        script.run(module, {self.selected or ""} if is_main else None, self._is_exported)

    def _is_exported(self, node: ast.Import | ast.ImportFrom) -> bool:
        """Whether an import brings in the user's own code, or presents something as an operation."""
        if isinstance(node, ast.Import):
            return False
        top = (node.module or "").partition(".")[0]
        renamed = any(alias.asname in OPERATIONS for alias in node.names)
        if node.level or renamed or top == inventory.REFERENCE or top in self.named:
            return True
        # A module that cannot be found yet may be the user's, behind an edit of `sys.path`.
        return bool(self._find_own(top, None)) or not (top in sys.modules or importlib.util.find_spec(top))
