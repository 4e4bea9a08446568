"""List a target's definitions, and what each of them reads."""

import ast
import contextlib
import copy
import difflib
import functools
import inspect
import linecache
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from fitspec.errors import Unloadable
from fitspec.operations import OPERATIONS
from fitspec.targets import source
from fitspec.targets.host import Class, Function, Inventory, Parameter
from fitspec.targets.plain import Opaque, plain

REFERENCE = "fitspec_reference"
USER = ""  # the home of all code that is not an installed library


@functools.cache
def _holds_distributions(folder: Path) -> bool:
    return str(folder) in sys.path and any(folder.glob("*.dist-info"))


def is_installed(file: Path) -> bool:
    """Whether a top-level module's file lies where an installer put it."""
    folder = file.parents[1] if file.stem == "__init__" else file.parent
    return _holds_distributions(folder) and folder != Path.cwd()


def home(module: str | None) -> str:
    """The installed library that a module belongs to, or `USER`."""
    top = (module or "").partition(".")[0]
    space = getattr(sys.modules.get(top), "__dict__", {})
    file = space.get("__file__") or next((f"{p}/__init__.py" for p in space.get("__path__", ())), None)
    if "__script__" in space or top == "__main__":
        return USER
    return top if top in sys.stdlib_module_names or (file and is_installed(Path(file))) else USER


def definitions(obj: Any, selected: str | None = None) -> dict[str, Any]:
    """The functions, classes and configured instances that `obj` offers, by name."""
    if isinstance(obj, ModuleType):
        alone = selected and home(obj.__name__) != USER
        found = {} if alone else _module_definitions(obj)
        if selected and hasattr(obj, selected):
            found[selected] = getattr(obj, selected)
    elif isinstance(obj, Mapping):
        found = dict(obj)
    else:
        name = selected or getattr(obj, "__name__", type(obj).__name__)
        found = {name if name.isidentifier() else "function": obj}
    usable = {name: value for name, value in found.items() if callable(value) or _is_instance(value)}
    if selected and selected not in usable:
        raise Unloadable(_why_not(obj, selected, found))
    if not usable and not isinstance(obj, ModuleType | Mapping):
        raise Unloadable(f"a {type(obj).__name__} is not a module, class, function or estimator")
    return usable


def _why_not(obj: Any, selected: str, found: dict[str, Any]) -> str:
    if selected in found:
        return f"{selected} is a {type(found[selected]).__name__}, not a function, class or estimator"
    script = getattr(obj, "__script__", None)
    if script and selected in script.missing:
        return f"{selected} was left out at {script.missing[selected]}"
    close = difflib.get_close_matches(selected, list(found) or dir(obj), 1)
    owner = script.path.name if script else getattr(obj, "__name__", "the target")
    return f"{owner} does not define {selected}" + (f". Did you mean {close[0]}?" if close else "")


def _module_definitions(module: ModuleType) -> dict[str, Any]:
    space = vars(module)
    listed = [name for name in space.get("__all__", ()) if isinstance(name, str)]
    file = space.get("__file__") or ""
    deliberate = {*listed, *(space["__script__"].assigned if "__script__" in space else _read(file).assigned)}
    here = home(module.__name__)
    found = {}
    for name in dict.fromkeys([*space, *listed]):
        value = getattr(module, name, None)
        if name.startswith("__") or not callable(value) or _is_instance(value):
            continue
        origin = getattr(value, "__module__", None)
        own = isinstance(origin, str) and (home(origin) == here or origin.partition(".")[0] == REFERENCE)
        renamed = name in OPERATIONS and getattr(value, "__name__", name) != name
        if (own or renamed or name in deliberate) and origin not in ("typing", "builtins"):
            found[name] = value
    return found


def _is_instance(value: Any) -> bool:
    """Whether `value` is an object with methods, as opposed to a function, a class or data."""
    if isinstance(value, type | ModuleType) or inspect.isroutine(value) or hasattr(value, "__wrapped__"):
        return False
    return any(not name.startswith("_") for name in _members(type(value)))


def namespace(found: Mapping[str, Any]) -> SimpleNamespace:
    """The `target` that code is run against. Calling a configured instance's name gives a copy of it."""
    makers = {name: functools.partial(copy.deepcopy, v) for name, v in found.items() if _is_instance(v)}
    return SimpleNamespace(**{**found, **makers})


def take(obj: Any, found: Mapping[str, Any], selected: str | None) -> Inventory:
    """The inventory of `found`, which are the definitions of `obj`."""
    functions, classes = {}, {}
    for name, value in found.items():
        if isinstance(value, type) or _is_instance(value):
            classes[name] = _class(name, value)
        else:
            functions[name] = _function(name, value)
    space = vars(obj) if isinstance(obj, ModuleType) else {}
    main, left_out = space.get("__script__"), []
    for script in sorted(space.get("__scripts__", {}).values(), key=lambda script: script is not main):
        left_out += [note if script is main else f"{script.path.name} {note}" for note in script.left_out()]
    files = {name for name, *_ in main.cells} if main else {space.get("__file__") or ""}
    for value in found.values():
        kind = type(value) if _is_instance(value) else value
        parts = vars(kind).values() if isinstance(kind, type) else [kind]
        files |= {code.__code__.co_filename for code in map(_unwrap, parts) if code}
    libraries = frozenset().union(*(_read(file).imports for file in files))
    if not isinstance(obj, ModuleType | Mapping):
        (selected,) = found
    return Inventory(functions, classes, selected, libraries, tuple(left_out))


def describe(obj: Any, extra_names: Iterable[str] = ()) -> dict[str, Any]:
    """An object's methods and the data that it holds."""
    state = dict(getattr(obj, "__dict__", {}))
    slots = (n for kind in type(obj).__mro__ for n, v in vars(kind).items() if _is_slot(kind, v))
    for name in (*slots, *(getattr(obj, "_fields", ()) if isinstance(obj, tuple) else ()), *extra_names):
        with contextlib.suppress(Exception):
            state[name] = getattr(obj, name)
    if torch := sys.modules.get("torch"):
        owners = {f"{name}.": value for name, value in state.items()} | {"": obj}
        if isinstance(obj, torch.nn.Module):
            state = {name: state[name] for name in state if name not in vars(torch.nn.Module())}
        for prefix, owner in owners.items():
            if isinstance(owner, torch.nn.Module):
                state |= {prefix + name: value for name, value in owner.named_parameters()}
    state = {  # reading an iterator would use it up
        name: Opaque(type(value).__name__) if isinstance(value, Iterator) else plain(value)
        for name, value in state.items()
    }
    methods = {name: method for name, method in _methods(type(obj)).items() if not name.startswith("__")}
    return {"methods": methods, "state": state}


def _is_slot(kind: type, member: Any) -> bool:
    return "__slots__" in vars(kind) and inspect.ismemberdescriptor(member)


def _members(kind: type) -> dict[str, Any]:
    """A class's methods that are written in Python, as they stand in its body or an ancestor's."""
    members = {name: value for base in reversed(kind.__mro__) for name, value in vars(base).items()}
    return {
        name: value
        for name, value in members.items()
        if (name in ("__init__", "__call__") or not name.startswith("__")) and _unwrap(value)
    }


@functools.lru_cache(256)
def _methods(kind: type) -> dict[str, Function]:
    return {name: _function(name, member, kind) for name, member in _members(kind).items()}


def _class(name: str, value: Any) -> Class:
    kind: Any = value if isinstance(value, type) else type(value)
    methods = _methods(kind)
    parameters = methods["__init__"].parameters if "__init__" in methods else _parameters(kind)
    for base in kind.__mro__[1:]:  # a constructor that only passes its arguments on takes its parent's
        if (
            not parameters
            and _forwards(kind.__init__)
            and "__init__" in vars(base)
            and home(base.__module__) == USER
        ):
            parameters = _parameters(base)
    file = next((f.__code__.co_filename for f in map(_unwrap, vars(kind).values()) if f), "")
    line = _read(file).classes.get(kind.__name__)
    location = f"{Path(file).name}:{line}" if line else ""
    bases = tuple(base.__name__ for base in kind.__mro__[1:])
    return Class(name, parameters if value is kind else (), methods, location, bases)


def _forwards(function: Any) -> bool:
    """Whether a function takes only `*args` and `**kwargs`, besides any `self`."""
    code = getattr(function, "__code__", None)
    variadic = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
    return bool(code and code.co_flags & variadic and set(code.co_varnames[: code.co_argcount]) <= {"self"})


def _unwrap(value: Any) -> FunctionType | None:
    """The Python function under any decorators, partial applications and method wrappers."""
    for _ in range(20):
        if isinstance(value, type | ModuleType | property | functools.cached_property):
            return None
        if isinstance(value, functools.partial | functools.partialmethod):
            value = value.func
        elif inspect.ismethod(value):
            value = value.__func__
        elif (inner := getattr(value, "__wrapped__", None) or _decorated(value)) is not None:
            value = inner
        else:
            break
    return value if isinstance(value, FunctionType) else None


def _decorated(wrapper: Any) -> Any:
    """The function inside a decorator that was written without `functools.wraps`."""
    inner = [v for v in _closure(wrapper) if isinstance(v, FunctionType)] if _forwards(wrapper) else []
    return inner[0] if len(inner) == 1 else None


def _closure(function: Any) -> Iterator[Any]:
    for cell in getattr(function, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # an empty cell
            yield cell.cell_contents


def _parameters(value: Any, skip: int = 0) -> tuple[Parameter, ...]:
    if isinstance(value, np.ufunc):
        return tuple(Parameter(f"x{i or ''}", positional_only=True) for i in range(value.nin))
    try:
        found = list(inspect.signature(_decorated(value) or value).parameters.values())[skip:]
    except (TypeError, ValueError):  # compiled code may have no signature
        return ()
    return tuple(
        Parameter(p.name, p.default is p.empty, _default(p.default), p.kind is p.POSITIONAL_ONLY)
        for p in found
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    )


def _default(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or value is inspect.Parameter.empty:
        return None
    return value if type(value) in (bool, int, float, str) else ...


def _function(name: str, value: Any, owner: type | None = None) -> Function:
    static = isinstance(value, staticmethod | classmethod)
    has_self = owner is not None and not isinstance(value, staticmethod) and hasattr(value, "__get__")
    function = _unwrap(value)
    if static:
        value = value.__func__
    parameters = _parameters(value if callable(value) else function, skip=has_self)
    if function is None:
        return Function(name, parameters)
    code = function.__code__
    uses, variables, attributes = _reach(function, owner)
    facts = _facts(code)
    # What `loss` returns says nothing about `gradient = grad(loss)`.
    same = function.__name__ == name or function is value or isinstance(value, functools.partial)
    location = f"{Path(code.co_filename).name}:{facts.line}"
    returns = facts.returns if same else ()
    return Function(name, parameters, location, uses, variables, attributes, returns, static, facts.stub)


def _reach(start: FunctionType, owner: type | None) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The names, module-level data and attributes that a function reads, through the code beside it."""
    uses: set[str] = set()
    variables: set[str] = set()
    attributes: set[str] = set()
    here = home(start.__module__)
    seen, pending = {start}, [(start, owner, 0)]
    for function, kind, depth in pending:
        facts, space = _facts(function.__code__), function.__globals__
        uses |= facts.uses
        missing = space["__script__"].missing if "__script__" in space else {}
        following = [(value, kind) for value in _closure(function)]
        for name in facts.reads:
            value = space.get(name)
            if isinstance(value, ModuleType | type):
                used = (inspect.getattr_static(value, n, None) for n in facts.uses | {"__init__"})
                own = home(value.__module__ if isinstance(value, type) else value.__name__) == here
                following += [(v, value if isinstance(value, type) else None) for v in used] if own else []
            elif callable(value) and not _is_instance(value):
                following.append((value, None))
            elif name in space or (name in missing and name not in space["__script__"].code_names):
                variables.add(name)
        for name in facts.attributes if kind else ():
            member = inspect.getattr_static(kind, name, None)
            if kind is owner and not _unwrap(member):
                attributes.add(name)
            following.append((member.fget if isinstance(member, property) else member, kind))
        if kind and "super" in facts.reads:
            following += [(vars(base).get(n), kind) for base in kind.__mro__ for n in facts.uses]
        for value, next_kind in following if here == USER or depth < 2 else ():
            inner = _unwrap(value)
            if inner and inner not in seen and home(inner.__module__) == here:
                seen.add(inner)
                pending.append((inner, next_kind, depth + 1))
    return frozenset(uses), frozenset(variables), frozenset(attributes)


class _Facts(NamedTuple):
    """What one function's own code says."""

    line: int
    uses: frozenset[str]
    reads: set[str]
    attributes: set[str]
    returns: tuple[str, ...]
    stub: bool


def _facts(code: CodeType) -> _Facts:
    return _facts_in(code, code.co_filename)  # code objects from different files can be equal


@functools.lru_cache(4096)
def _facts_in(code: CodeType, file: str) -> _Facts:
    uses = frozenset(name for inner in source.nested(code) for name in inner.co_names)
    node = _read(file).functions.get((code.co_firstlineno, code.co_name))
    if node is None:
        return _Facts(code.co_firstlineno, uses, source.global_reads(code), set(), (), False)
    this = code.co_varnames[0] if code.co_argcount else None
    updated = {n.target for n in ast.walk(node) if isinstance(n, ast.AugAssign)}
    attributes = {
        n.attr
        for n in ast.walk(node)
        if isinstance(n, ast.Attribute) and getattr(n.value, "id", "") == this
        if isinstance(n.ctx, ast.Load) or n in updated
    }
    body: list[Any] = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
    values = [
        n.value for step in body for n in source.executed(step) if isinstance(n, ast.Return) and n.value
    ]
    items = (values[-1].elts if isinstance(values[-1], ast.Tuple) else values[-1:]) if values else []
    stub = all(map(_is_placeholder, body))
    return _Facts(
        node.lineno, uses, source.global_reads(code), attributes, tuple(map(ast.unparse, items)), stub
    )


def _is_placeholder(node: ast.stmt) -> bool:
    if isinstance(node, ast.Raise):
        return ast.unparse(node).startswith("raise NotImplementedError")
    return source.does_nothing(node)


class _File(NamedTuple):
    """An index of one source file."""

    functions: dict[tuple[int, str], ast.FunctionDef | ast.Lambda]
    classes: dict[str, int]
    imports: set[str]
    assigned: set[str]


def _read(file: str) -> _File:
    linecache.checkcache(file)
    return _index("".join(linecache.getlines(file)))


@functools.lru_cache(64)
def _index(text: str) -> _File:
    index = _File({}, {}, set(), set())
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return index
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            index.functions[min(n.lineno for n in (node, *node.decorator_list)), node.name] = node
        elif isinstance(node, ast.Lambda):
            index.functions[node.lineno, "<lambda>"] = node
        elif isinstance(node, ast.ClassDef):
            index.classes[node.name] = node.lineno
        elif isinstance(node, ast.Import):
            index.imports.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            index.imports.add(node.module.partition(".")[0])
    stores = (n for n in source.executed(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    index.assigned.update(n.id for n in stores)
    return index
