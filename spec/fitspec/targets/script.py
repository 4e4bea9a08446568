"""Run a script's definitions and what they depend on, and leave out its driver code."""

import __future__

import ast
import builtins
import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from fitspec.errors import Unloadable
from fitspec.targets import plotting, source

DRIVER = "driver code"

# Calls that train, plot, wait or touch files, by the last part of their name.
_DRIVES = re.compile(
    r"(partial_)?fit(_.*)?|train|.*descent|minimize|fmin.*|cross_val.*|backward|.*plot|show|scatter|figure"
    r"|input|sleep|open|(im|url)?(read|load|fetch|save|write|dump|download|open|retrieve)(_.*|txt|mat|z)?"
    r"|genfromtxt|fromfile|to_csv|parse_args|system"
)
# Statements that configure the interpreter or a library, by how they start.
_CONFIGURES = re.compile(
    r"sys\.path|os\.environ|[\w.]*(config\.update|set_default_|addsitedir|register|setattr)"
)
# Calls that make a function from a library's function.
_WRAPS = re.compile(r"partial|vectorize|jit|vmap|grad")
# The names that text which does not parse appears to define.
_DEFINED = re.compile(r"(?:^(?:def|class) +|\b(?:import|as) +|^(?=\w+ *=))(\w+)", re.MULTILINE)
_MUTATES = {"append", "extend", "insert", "update", "add", "setdefault"}

_Import = ast.Import | ast.ImportFrom
_Def = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(eq=False)
class Statement:
    """A top-level statement."""

    node: ast.stmt
    code: CodeType
    reads: set[str]
    binds: set[str]
    changes: set[str]  # names whose values it alters in place
    records: set[str]  # those of them that the functions it calls only append to, such as a loss history
    drives: bool
    defines: bool = False
    skipped: str = ""  # why it was not run


class Script:
    """A user's file. It is kept in its module as `__script__`, to explain the names that are missing."""

    def __init__(self, path: Path, lenient: bool = False) -> None:
        self.path = path
        self.cells = source.read(path, lenient)
        self.missing: dict[str, str] = {}  # name -> where it is set and why that was left out
        self.assigned: set[str] = set()  # names that are set by assignment, not by `import`
        self.imports_all = False  # it has a `from module import *`
        self.set_later: set[str] = set()  # the global names, and the ".attributes", that its code may assign
        self._notes: list[str] = []
        self._bodies: dict[str, list[ast.AST]] = {}  # what calling each name may run
        self._imported: set[str] = set()
        nodes = [(name, node) for name, text, tree in self.cells for node in self._split(name, text, tree)]
        for node in (inner for _, outer in nodes for inner in ast.walk(outer)):
            if isinstance(node, ast.ClassDef):
                self._bodies[node.name] = [n for n in node.body if getattr(n, "name", "") == "__init__"]
            elif isinstance(node, _Def):
                self._bodies.setdefault(node.name, []).append(node)
            elif isinstance(node, ast.alias):
                self._imported.add(node.asname or node.name.partition(".")[0])
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                self.set_later.add(f".{node.attr}")
            elif isinstance(node, ast.Global):
                self.set_later.update(node.names)
        self.code_names = self._imported | set(self._bodies)  # names that are not data
        self._statements = [s for name, node in nodes if (s := self._analyse(name, node))]

    def run(self, module: ModuleType, wanted: set[str] | None, exported: Callable[[_Import], bool]) -> None:
        """Fill `module` with the definitions and the `wanted` names, or with all but driver code if None."""
        space = vars(module)
        space.update(__script__=self, __builtins__=dict(vars(builtins)))
        chosen = self._choose(wanted, exported)
        for statement in self._statements:
            if statement in chosen:
                statement.skipped = self._execute(statement, space)
            else:
                statement.skipped = "not needed" if isinstance(statement.node, _Import) else DRIVER
            if statement.skipped:
                self._forget(statement, space, wanted or set())
            elif isinstance(statement.node, ast.Assign | ast.AnnAssign):
                self.assigned |= statement.binds

    def left_out(self) -> list[str]:
        """What was not run and why, with neighbouring driver statements in one entry."""
        notes = list(self._notes)
        for (_, why), group in groupby(self._statements, lambda s: (s.code.co_filename, s.skipped)):
            run = list(group)
            if why == DRIVER:
                notes.append(f"{self._place(run[0], run[-1])}: {why}")
            elif why:
                notes += [f"{self._place(s, s)}: {_summary(s.node)} ({why})" for s in run]
        return notes

    def lost(self) -> dict[str, str]:
        """The functions and classes whose definitions could not be run, and why."""
        names = (s.node.name for s in self._statements if isinstance(s.node, ast.FunctionDef | ast.ClassDef))
        return {name: self.missing[name] for name in names if name in self.missing}

    def _place(self, first: Statement, last: Statement) -> str:
        cell = first.code.co_filename.removeprefix(str(self.path)).strip()
        start, end = first.node.lineno, last.node.end_lineno
        return cell or (f"line {start}" if start == end else f"lines {start}-{end}")

    def _split(self, name: str, text: str, tree: ast.Module | SyntaxError) -> Iterator[ast.stmt]:
        """A cell's statements, with one statement for each imported name."""
        if isinstance(tree, SyntaxError):
            place = name.removeprefix(str(self.path)).strip() or f"line {tree.lineno}"
            note = f"{place}: syntax error ({tree.msg})"
            self._notes.append(note)
            self.missing.update(dict.fromkeys(_DEFINED.findall(text), note))
            return
        if drawn := plotting.remove(tree):
            lines = f"line {drawn[0]}" + f" and {len(drawn) - 1} more" * (len(drawn) > 1)
            self._notes.append(
                f"{name.removeprefix(str(self.path)).strip() or lines}: plotting inside a function"
            )
        for node in (inner for outer in tree.body for inner in (*_guarded(outer), outer)):
            if isinstance(node, ast.Import):
                yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                parts = (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
                yield from (ast.copy_location(part, node) for part in parts if node.module != "__future__")
            elif not source.does_nothing(node):
                yield node

    def _analyse(self, name: str, node: ast.stmt) -> Statement | None:
        try:
            code = _compile(node, name, annotations=False)
        except SyntaxError as error:
            problem = f"SyntaxError: {error.msg} ({Path(name).name}:{error.lineno})"
            if name == str(self.path):
                raise Unloadable(problem) from None
            self._notes.append(problem)
            return None
        hints = (getattr(inner, key, None) for inner in ast.walk(node) for key in ("annotation", "returns"))
        reads = source.global_reads(code)
        reads |= {n.id for hint in hints if hint for n in ast.walk(hint) if isinstance(n, ast.Name)}
        binds = source.names(code, "STORE_NAME", "STORE_GLOBAL")
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            binds, self.imports_all = {"*"}, True
        direct = [] if isinstance(node, _Def) else list(source.executed(node))
        reached = self._reach(direct)
        calls = (n.value for n in direct if isinstance(n, ast.Expr))
        changes = {source.root(call.func) for call in calls if isinstance(call, ast.Call)}
        changes -= self.code_names | set(vars(builtins)) | {""}
        changes |= {name for n in direct for name in _altered(n)}
        appended: set[str] = set()
        for body in reached:
            local = {n.arg for n in ast.walk(body) if isinstance(n, ast.arg)}
            local |= {
                n.id for n in ast.walk(body) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
            }
            for inner in ast.walk(body):
                appends = isinstance(inner, ast.Expr) and _callee(inner.value) == "append"
                (appended if appends else changes).update(set(_altered(inner)) - local)
            changes |= {name for n in ast.walk(body) if isinstance(n, ast.Global) for name in n.names}
        everything = [*direct, *(n for body in reached for n in ast.walk(body))]
        drives = _is_main_guard(node) or any(map(self._drives, everything))
        return Statement(node, code, reads, binds, changes | appended, appended - changes, drives)

    def _reach(self, nodes: Iterable[ast.AST]) -> list[ast.AST]:
        """The script's own functions that these nodes call, directly or not."""
        found: list[ast.AST] = []
        pending = list(nodes)
        while pending:
            for body in self._bodies.get(_callee(pending.pop()), ()):
                if body not in found:
                    found.append(body)
                    pending += ast.walk(body)
        return found

    def _drives(self, node: ast.AST) -> bool:
        if isinstance(node, ast.For):  # counting steps, unlike filling a short table
            header = ast.unparse(node.iter)
            return bool(
                re.search(r"(range|count)\(", header) and not re.fullmatch(r"range\((\d, )?\d\d?\)", header)
            )
        own = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in self._bodies
        return isinstance(node, ast.While) or (not own and bool(_DRIVES.fullmatch(_callee(node))))

    def _is_function(self, value: ast.expr | None, functions: set[str]) -> bool:
        """Whether an assigned value looks like a function: a lambda, an alias, a wrapper or a closure."""
        if isinstance(value, ast.Tuple):
            return any(self._is_function(item, functions) for item in value.elts)
        if isinstance(value, ast.Name | ast.Attribute):
            return source.root(value) in functions | self._imported
        if not isinstance(value, ast.Call):
            return isinstance(value, ast.Lambda)
        makers = self._bodies.get(_callee(value), ())
        inner = (n for body in makers for n in ast.walk(body) if n is not body)
        first = value.args[0] if value.args else None
        return (
            bool(_WRAPS.fullmatch(_callee(value)) and not makers)
            or any(isinstance(n, ast.FunctionDef | ast.Lambda) for n in inner)
            or (source.root(first) not in self._imported and self._is_function(first, functions))
        )

    def _choose(self, wanted: set[str] | None, exported: Callable[[_Import], bool]) -> set[Statement]:
        """The statements to run: the definitions, and then whatever sets a name that those read."""
        functions: set[str] = set()
        chosen = set()
        candidates = [s for s in self._statements if not s.drives]
        for statement in candidates:
            node = statement.node
            parts = list(source.executed(node))
            values = (n.value for n in parts if isinstance(n, ast.Assign | ast.AnnAssign))
            statement.defines = any(isinstance(n, _Def) for n in parts) or (
                bool(statement.binds) and any(self._is_function(value, functions) for value in values)
            )
            if statement.defines:
                functions |= statement.binds
            simple = (n for n in parts if isinstance(n, ast.Expr | ast.Assign | ast.AugAssign))
            if (
                statement.defines
                or (wanted is None and statement.binds)
                or any(isinstance(n, _Import) and exported(n) for n in parts)
                or any(_CONFIGURES.match(ast.unparse(n)) for n in simple)
            ):
                chosen.add(statement)
        needed = {"*", "__all__", *(wanted or ())}
        for statement in (s for s in candidates if "__all__" in s.binds | s.changes):
            needed |= {str(n.value) for n in ast.walk(statement.node) if isinstance(n, ast.Constant)}
        fresh = set(chosen)
        while True:
            needed.update(*(s.reads | s.binds for s in fresh))
            fresh = {s for s in candidates if s not in chosen and (s.binds | s.changes) & needed}
            if not fresh:
                return chosen
            chosen |= fresh

    def _execute(self, statement: Statement, space: dict[str, Any]) -> str:
        """Run a statement. Return why it is left out, or nothing if it worked."""
        before = {name: space[name] for name in statement.binds if callable(space.get(name))}
        own = (getattr(value, "__module__", None) == space["__name__"] for value in before.values())
        if isinstance(statement.node, _Import) and any(own):
            return "not needed"  # a library's class of the same name, imported for comparison
        try:
            _run(statement, space)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if isinstance(error, ModuleNotFoundError):
                named = isinstance(statement.node, _Import) and str(error.name) in ast.unparse(statement.node)
                return "not installed" if named else f"{error.name} is not installed"
            if isinstance(error, NameError) and error.name in self.missing:
                return f"needs `{error.name}`, left out at {self.missing[error.name]}"
            return one_line(error)
        if not statement.defines and not all(callable(space.get(name)) for name in before):
            space.update(before)  # `cost = cost(X, y)` does not take the function away
            return DRIVER
        return ""

    def _forget(self, statement: Statement, space: dict[str, Any], wanted: set[str]) -> None:
        """Remove the names that a skipped statement would have set, so that no stale value stands in."""
        node, why = statement.node, statement.skipped
        why = why if why == DRIVER else f"{_summary(node)} ({why})"
        replaces = statement.defines or (isinstance(node, _Import) and statement.skipped != "not needed")
        for name in statement.binds | (statement.changes - statement.records - wanted):
            value = space.get(name)
            if name in space and (_is_main_guard(node) or isinstance(value, ModuleType)):
                continue
            if replaces and name in statement.binds:
                space["__builtins__"].pop(name, None)
            elif callable(value):
                continue
            space.pop(name, None)
            self.missing[name] = f"{self._place(statement, statement)}: {why}"


def _compile(node: ast.stmt, file: str, annotations: bool) -> CodeType:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | (0 if annotations else __future__.annotations.compiler_flag)
    return compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)


def _run(statement: Statement, space: dict[str, Any]) -> None:
    """Decorators may check annotations, but a type from a missing library must not cost a function."""
    if isinstance(statement.node, _Def):
        with contextlib.suppress(Exception):
            return exec(_compile(statement.node, statement.code.co_filename, annotations=True), space)
    exec(statement.code, space)


def one_line(error: BaseException) -> str:
    """An exception's type and message, short enough for a report."""
    text = " ".join(str(error).split())
    text = text if len(text) <= 300 else text[:300] + "…"
    return text if isinstance(error, Unloadable) else f"{type(error).__name__}: {text}".removesuffix(": ")


def _callee(node: ast.AST) -> str:
    """The `b` of `a.b()`."""
    return getattr(node.func, "attr", getattr(node.func, "id", "")) if isinstance(node, ast.Call) else ""


def _altered(node: ast.AST) -> list[str]:
    """The `a` of `a.b = 1`, `a[0] = 1` or `a.append(1)`."""
    if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
        return [source.root(node)]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and _callee(node.value) in _MUTATES:
        return [source.root(node.value.func)]
    return []


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and {"__name__", "==", "'__main__'"} <= set(
        ast.unparse(node.test).split()
    )


def _guarded(node: ast.stmt) -> list[ast.stmt]:
    """The driver code's imports, which any definition may need, and definitions that use none of its data."""
    body = node.body if isinstance(node, ast.If) and _is_main_guard(node) else []
    names = (inner for statement in body for inner in source.executed(statement))
    data = {name.id for name in names if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)}
    return [
        inner
        for inner in body
        if isinstance(inner, ast.Import)
        or (
            isinstance(inner, _Def) and not data & source.global_reads(_compile(inner, "", annotations=False))
        )
    ]


def _summary(node: ast.stmt) -> str:
    if isinstance(node, _Def):
        return f"{'class' if isinstance(node, ast.ClassDef) else 'def'} {node.name}"
    line = ast.unparse(node).partition("\n")[0]
    return line if len(line) <= 60 else line[:60] + "…"
