"""What the use of a name says about it, in whatever language it is written."""

import ast
from collections.abc import Iterator
from types import UnionType
from typing import Any, NamedTuple

_OF_ARRAYS = {"T", "I", "shape", "size", "ndim", "dtype", "values", "iloc", "loc", "at", "columns", "index"}
_TAKE_SIZES = {"zeros", "ones", "eye", "identity", "rand", "randn", "reshape", "range"}


class Shown(NamedTuple):
    name: str
    stale: bool
    source: str = ""  # the function that gave it, if it is not printed or plotted


class Entry(NamedTuple):
    """A key or an attribute that is read from a name."""

    holder: str
    key: str
    default: tuple[Any, ...] = ()


class Usage(NamedTuple):
    """A name is that of a variable, or of an attribute without its `self`."""

    meanings: tuple[tuple[str, str], ...] = ()  # a name, and another that says what it is for
    choices: tuple[tuple[str, str], ...] = ()  # a name, and a text that it is compared with
    keys: tuple[str, ...] = ()  # what it looks up in its data: "x" in `row["x"]` or in `row.x`
    entries: tuple[Entry, ...] = ()
    hints: tuple[str, ...] = ()  # the names in its parameters' annotations
    made: tuple[str, ...] = ()  # the keys that it adds to its data
    shown: tuple[Shown, ...] = ()  # the variables that it watches
    sizes: tuple[int, ...] = ()  # the numbers that it gives as an array's side or the end of a slice
    indices: tuple[int, ...] = ()  # the numbers at which it reads an array
    marks: tuple[str, ...] = ()  # "squares" something; a loop is "cut short" by a `return` in its first pass

    def joined(self, other: "Usage") -> "Usage":
        return Usage._make(tuple(dict.fromkeys((*a, *b))) for a, b in zip(self, other, strict=True))


def of(function: ast.FunctionDef | ast.Lambda) -> Usage:
    nodes = sorted((n for n in ast.walk(function) if hasattr(n, "lineno")), key=_position)
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    data = {"data", "df", *(argument.arg for argument in function.args.args)}
    loops = (n for n in nodes if isinstance(n, ast.For) and "iter" in ast.unparse(n.iter).rpartition(".")[2])
    data |= {_name(row) for loop in loops for row in ast.walk(loop.target)} - {""}
    stores = (n.slice for n in nodes if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store))
    annotations = (n for a in function.args.args if a.annotation for n in ast.walk(a.annotation))
    found = Usage(
        meanings=tuple(pair for node in nodes for pair in (*_meanings(node), *_limits(node)) if all(pair)),
        choices=tuple(pair for node in nodes for pair in _choices(node) if pair[0]),
        keys=tuple(key for node in nodes if node not in called and (key := _key(node, data))),
        entries=tuple(entry for node in nodes if node not in called and all((entry := _entry(node))[:2])),
        hints=tuple(filter(None, (getattr(n, "id", getattr(n, "attr", "")) for n in annotations))),
        made=tuple(
            key.value for key in stores if isinstance(key, ast.Constant) and isinstance(key.value, str)
        ),
        indices=tuple(filter(None, map(_index, nodes))),
        marks=tuple(filter(None, map(_mark, nodes))),
        shown=tuple(_shown(nodes)),
        sizes=tuple(n.value for node in nodes for n in _sizes(node) if type(getattr(n, "value", "")) is int),
    )
    return Usage().joined(found)


def _index(node: ast.AST) -> int:
    match node:
        case ast.Subscript(holder, ast.Constant(int(index)), ast.Load()) if _name(holder) and index < 4:
            return index
    return 0


def _mark(node: ast.AST) -> str:
    match node:
        case ast.BinOp(_, ast.Pow(), ast.Constant(2)):
            return "squares"
        case ast.For() | ast.While() if is_cut_short(node):
            return "cut short"
    return ""


def is_cut_short(loop: ast.For | ast.While) -> bool:
    skips = any(isinstance(node, ast.Continue) for node in ast.walk(loop))
    return isinstance(loop.body[-1], ast.Return) and not skips


def _sizes(node: ast.AST) -> list[Any]:
    match node:
        case ast.Slice(_, size) | ast.BinOp(ast.List(), ast.Mult(), size):
            return [size]
        case ast.keyword("size" | "shape", sides):
            return getattr(sides, "elts", [sides])
        case ast.Call(ast.Attribute(_, name) | ast.Name(name), sides) if name in _TAKE_SIZES:
            return [side for each in sides for side in getattr(each, "elts", [each])]
    return []


def _entry(node: ast.AST) -> Entry:
    match node:
        case ast.Subscript(holder, ast.Constant(str(key)), ast.Load()) | ast.Attribute(
            holder, key, ast.Load()
        ):
            return Entry(_name(holder), key * key.isidentifier())
        case ast.Call(ast.Attribute(holder, "get"), [ast.Constant(str(key)), *rest]):
            default = getattr(rest[0], "value", ...) if rest else None
            return Entry(
                _name(holder), key * key.isidentifier(), (... if isinstance(default, ast.AST) else default,)
            )
    return Entry("", "")


def _position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _name(node: ast.AST) -> str:
    match node:
        case (
            ast.Name(name) | ast.Attribute(ast.Name("self"), name) | ast.Subscript(_, ast.Constant(str(name)))
        ):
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
        case ast.For(
            ast.Name(counter), ast.Call(ast.Name("range"), [*_, ast.BinOp(count, ast.Add())])
        ) | ast.ListComp(
            _,
            [
                ast.comprehension(
                    ast.Name(counter), ast.Call(ast.Name("range"), [*_, ast.BinOp(count, ast.Add())])
                )
            ],
        ) if counter in map(_name, _exponents(node)):
            yield _name(count), "degree"
        case ast.Call(ast.Attribute(_, "vander"), [_, ast.BinOp(count, ast.Add())]):
            yield _name(count), "degree"
        case ast.Attribute(holder, "iloc" | "loc" | "iterrows" | "itertuples"):
            yield _name(holder), "df"
        case ast.Assign([old], ast.BinOp(ast.BinOp(share, ast.Mult(), kept), ast.Add() | ast.Sub())) if (
            _name(kept) == _name(old) != ""
        ):
            yield _name(share), "momentum"
        case ast.AugAssign(target, ast.Sub(), ast.BinOp() as change):
            yield from _step(target, change)
        case ast.Assign([target], ast.BinOp(old, ast.Sub(), ast.BinOp() as change)):
            if ast.unparse(old) == ast.unparse(target):
                yield from _step(target, change)
            elif _name(old) in _name(target).split("_")[1:]:  # new_w = w - rate * slope
                yield from _step(old, change)
        case ast.BinOp(
            ast.BinOp(_, ast.MatMult()) | ast.Call(ast.Attribute(_, "dot" | "matmul")), ast.Add(), added
        ):
            parts = list(ast.walk(node.left))
            names = [
                part.id for part in parts if isinstance(part, ast.Name) and part.id not in ("np", "self")
            ]
            # A difference in it makes it a gradient, and the same array twice makes it XᵀX.
            if len({*names}) == len(names) and not any(isinstance(part, ast.Sub) for part in parts):
                yield _name(added), "intercept"
        case ast.Subscript(ast.Call(ast.Attribute(_, "eye" | "identity"), [count])):  # one-hot rows
            yield _name(count), "n_classes"
        case ast.Subscript(ast.Name(holder), ast.Constant("x" | "X" | "y" | "Y")):
            yield holder, "df"
        case ast.BinOp(left, ast.MatMult(), right) | ast.Call(ast.Attribute(left, "dot"), [right]):
            yield from _product(left, right)
        case ast.Call(ast.Attribute(_, "dot" | "matmul"), [left, right]):
            yield from _product(left, right)
        case ast.Call(ast.Attribute(_, "reshape"), sides):
            yield from ((_name(side), "side") for each in sides for side in getattr(each, "elts", [each]))
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            for target, value in zip(targets, values, strict=False):
                yield from _meanings(ast.Assign([target], value))
        case ast.Assign([size], ast.Subscript(ast.Attribute(_, "shape")) | ast.Call(ast.Name("len"))):
            yield _name(size), "side"
        case ast.Assign([ast.Tuple(sizes)], ast.Attribute(_, "shape")):
            yield from ((_name(size), "side") for size in sizes)
        case ast.Assign([ast.Attribute(ast.Name("self"), attribute)], value):
            yield _name(value), attribute
        case ast.Assign(
            [ast.Name(name)],
            (ast.Subscript() as value)
            | (ast.Name() as value)
            | ast.Call(ast.Attribute(_, "copy" | "deepcopy") | ast.Name("deepcopy"), [value])
            | ast.Call(ast.Attribute(value, "copy"), []),
        ):
            yield _name(value), name


def _product(left: ast.expr, right: ast.expr) -> Iterator[tuple[str, str]]:
    if _name(left) in ("X", "x"):
        yield _name(right), "theta"


def _step(target: ast.expr, change: ast.expr) -> Iterator[tuple[str, str]]:
    yield _leading_factor(change), "rate"
    yield from ((_name(target), word) for word in ("theta", "bias"))


def _limits(node: ast.AST) -> Iterator[tuple[str, str]]:
    """A loop ends when a counter reaches its count of steps, or when something else passes a tolerance."""
    if not isinstance(node, ast.For | ast.While):
        return
    for test in (n for exit in exits(node) for n in ast.walk(exit) if isinstance(n, ast.Compare)):
        if _name(test.left) in counters(node):
            yield _name(test.comparators[0]), "steps" * (not _indexes(node, _name(test.left)))
        elif isinstance(test.left, ast.BinOp | ast.Call) or isinstance(node, ast.While):
            changed = {_name(n) for n in ast.walk(node) if isinstance(getattr(n, "ctx", 0), ast.Store)}
            sides = [_name(side) for side in (test.left, test.comparators[0])]
            if not {*sides} & counters(node):
                yield from ((side, "tolerance") for side in sides if side not in changed)


def exits(loop: ast.For | ast.While) -> list[ast.expr]:
    """The conditions on which the loop ends."""
    branches = (node for node in ast.walk(loop) if isinstance(node, ast.If))
    breaking = [node.test for node in branches if any(isinstance(n, ast.Break) for n in node.body)]
    return [loop.test, *breaking] if isinstance(loop, ast.While) else breaking


def counters(loop: ast.For | ast.While) -> set[str]:
    """The names that go up or down by one in it."""
    found = set()
    for node in ast.walk(loop):
        match node:
            case (
                ast.AugAssign(counter, ast.Add() | ast.Sub(), ast.Constant(1))
                | ast.Assign([counter], ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant(1)))
                | ast.For(counter)
            ):
                found.add(_name(counter))
    return found - {""}


def _indexes(loop: ast.For | ast.While, counter: str) -> bool:
    """Whether the loop reads arrays at its counter, and so goes through rows or columns."""
    reads = (n.slice for n in ast.walk(loop) if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Load))
    return any(_name(n) == counter for part in (*reads, *_exponents(loop)) for n in ast.walk(part))


def _exponents(node: ast.AST) -> Iterator[ast.expr]:
    for inner in ast.walk(node):
        match inner:
            case ast.BinOp(_, ast.Pow(), power) | ast.Call(ast.Attribute(_, "power"), [_, power]):
                yield power


def _leading_factor(node: ast.expr) -> str:
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        node = node.left
    return _name(node)


def _choices(node: ast.AST) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Compare):
        name, options = _name(node.left) or _name(getattr(node.left, "value", node)), node.comparators
    elif isinstance(node, ast.Match):
        name, options = _name(node.subject), [case.pattern for case in node.cases]  # type: ignore[misc]
    else:
        return
    constants = (n.value for option in options for n in ast.walk(option) if isinstance(n, ast.Constant))
    yield from ((name, text) for text in constants if isinstance(text, str))


def _shown(nodes: list[ast.AST]) -> Iterator[Shown]:
    """What it prints or plots, and what it gets from a call.

    A variable may be stale at the end, unless every step sets it.
    """

    def set_in(kind: type | UnionType) -> set[str]:
        inside = (inner for node in nodes if isinstance(node, kind) for inner in ast.walk(node))
        return {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}

    fresh = set_in(ast.For | ast.While) - set_in(ast.If)
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(callee)) if _name(callee):
                yield Shown(name, name not in fresh, _name(callee))
            case ast.Call(ast.Name("print") | ast.Attribute(_, "info" | "plot"), arguments) | ast.Assign(
                _, ast.JoinedStr(arguments)
            ):
                parts = [part for argument in arguments for part in ast.walk(argument)]
                # What it shows may be the variable divided by m.
                inside = {
                    n for p in parts if isinstance(p, ast.BinOp) and _is_arithmetic(p) for n in ast.walk(p)
                }
                names = [p.id for p in parts if isinstance(p, ast.Name) and p not in inside]
                yield from (Shown(name, name not in fresh) for name in names)


def _is_arithmetic(node: ast.BinOp) -> bool:
    return isinstance(node.op, ast.Div | ast.Mult | ast.Pow)


def _key(node: ast.AST, data: set[str]) -> str:
    """An attribute counts only if it is read from a parameter or a table."""
    match node:
        case ast.Subscript(_, ast.Constant(str(key)) | ast.List([ast.Constant(str(key))]), ast.Load()):
            return key
        case ast.Attribute(holder, key, ast.Load()) if key not in _OF_ARRAYS and _name(holder) != "self":
            while isinstance(holder, ast.Attribute | ast.Subscript) and _name(holder) not in data:
                holder = holder.value
            return key * (_name(holder) in data - {"self"})
    return ""
