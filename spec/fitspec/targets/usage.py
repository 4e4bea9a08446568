"""What the use of a name says about it, in whatever language it is written."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

_OF_ARRAYS = {"T", "I", "shape", "size", "ndim", "dtype", "values", "iloc", "loc", "at", "columns", "index"}


class Usage(NamedTuple):
    """A name is that of a variable, or of an attribute without its `self`."""

    meanings: tuple[tuple[str, str], ...] = ()  # a name, and another that says what it is for
    choices: tuple[tuple[str, str], ...] = ()  # a name, and a text that it is compared with
    keys: tuple[str, ...] = ()  # what it looks up in its data: "x" in `row["x"]` or in `row.x`
    shown: tuple[
        tuple[str, bool], ...
    ] = ()  # a variable that it prints or plots, and whether it may be stale

    def joined(self, other: "Usage") -> "Usage":
        return Usage._make(tuple(dict.fromkeys((*a, *b))) for a, b in zip(self, other, strict=True))


def of(function: ast.FunctionDef | ast.Lambda) -> Usage:
    nodes = sorted((n for n in ast.walk(function) if hasattr(n, "lineno")), key=_position)
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    data = {argument.arg for argument in function.args.args}
    found = Usage(
        tuple(pair for node in nodes for pair in _meanings(node) if all(pair)),
        tuple(pair for node in nodes for pair in _choices(node) if pair[0]),
        tuple(key for node in nodes if node not in called and (key := _key(node, data))),
        tuple(_shown(nodes)),
    )
    return Usage().joined(found)


def _position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _name(node: ast.AST) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
            return name
        case ast.Call(ast.Attribute(inner, "lower"), []) | ast.Call(ast.Name("int" | "float"), [inner]):
            return _name(inner)
    return ""


def _meanings(node: ast.AST) -> Iterator[tuple[str, str]]:
    match node:
        case ast.For(ast.Name(counter), ast.Call(ast.Name("range"), [*_, count])) if not _indexes(
            node, counter
        ):
            yield _name(count.left if isinstance(count, ast.BinOp) else count), "steps"
        case ast.AugAssign(_, ast.Sub(), ast.BinOp() as change):
            yield _leading_factor(change), "rate"
        case ast.Assign([target], ast.BinOp(old, ast.Sub(), ast.BinOp() as change)):
            if ast.unparse(old) == ast.unparse(target):
                yield _leading_factor(change), "rate"
        case ast.Assign([ast.Attribute(ast.Name("self"), attribute)], value):
            yield _name(value), attribute


def _indexes(loop: ast.For, counter: str) -> bool:
    """Whether the loop reads arrays at its counter, and so goes through rows or columns."""
    reads = (n.slice for n in ast.walk(loop) if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Load))
    powers = (n.right for n in ast.walk(loop) if isinstance(n, ast.BinOp) and isinstance(n.op, ast.Pow))
    return any(_name(n) == counter for part in (*reads, *powers) for n in ast.walk(part))


def _leading_factor(node: ast.expr) -> str:
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        node = node.left
    return _name(node)


def _choices(node: ast.AST) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Compare):
        name, options = _name(node.left), node.comparators
    elif isinstance(node, ast.Match):
        name, options = _name(node.subject), [case.pattern for case in node.cases]  # type: ignore[misc]
    else:
        return
    constants = (n.value for option in options for n in ast.walk(option) if isinstance(n, ast.Constant))
    yield from ((name, text) for text in constants if isinstance(text, str))


def _shown(nodes: list[ast.AST]) -> Iterator[tuple[str, bool]]:
    """A variable that is set under a condition, such as every hundredth step, may be stale at the end."""
    conditional = (inner for node in nodes if isinstance(node, ast.If) for inner in ast.walk(node))
    stale = {n.id for n in conditional if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if ast.unparse(call.func).rpartition(".")[2] in ("print", "info", "plot"):
            parts = [part for argument in call.args for part in ast.walk(argument)]
            # What it shows may be the variable divided by m.
            inside = {n for p in parts if isinstance(p, ast.BinOp) and _is_arithmetic(p) for n in ast.walk(p)}
            yield from ((p.id, p.id in stale) for p in parts if isinstance(p, ast.Name) and p not in inside)


def _is_arithmetic(node: ast.BinOp) -> bool:
    return isinstance(node.op, ast.Div | ast.Mult | ast.Pow)


def _key(node: ast.AST, data: set[str]) -> str:
    match node:
        case ast.Subscript(holder, ast.Constant(str(key)) | ast.List([ast.Constant(str(key))]), ast.Load()):
            pass
        case ast.Attribute(holder, key, ast.Load()) if key not in _OF_ARRAYS:
            pass
        case _:
            return ""
    root = holder
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    return key if _name(root) in data and _name(holder) != "self" else ""
