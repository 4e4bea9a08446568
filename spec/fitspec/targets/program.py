"""A program in any language that speaks the line protocol, made to look like a Python target."""

import contextlib
import json
import keyword
import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from fitspec.errors import Raised, Stopped, Unloadable, Unwritten, suggestion
from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.targets import protocol
from fitspec.targets.child import LEAST_TIME_TO_START, Child
from fitspec.targets.host import Function, Inventory
from fitspec.targets.local import LocalHost

LONGEST_REPLY = 64 << 20  # bytes
_METHODS = [f"{name}.{method}" for name in ESTIMATORS for method in ("fit", "predict")]
_KNOWN = [
    *(name for name in OPERATIONS if name not in ESTIMATORS),
    *_METHODS,
    "LogisticRegression.predict_proba",
]


class Program:
    """Starts `command` and returns at once. A program that was stopped is started again."""

    def __init__(self, command: str, timeout: float = 20) -> None:
        self.last_requests: list[str] = []  # the lines sent since the last fit or function call began
        self._command, self.timeout, self._cwd = command, timeout, os.getcwd()
        self._seconds = timeout
        self._child: Child | None = None
        with contextlib.suppress(Raised):  # `inventory` reports it
            self._running()

    @cached_property
    def inventory(self) -> Inventory:
        """Ask the program what it offers. Raises `Unloadable`."""
        try:
            description, line = self._describe()
            self._local = LocalHost(self._proxies(description))
        except (Raised, Stopped, Unwritten, ValueError) as error:
            self.close()
            sent = f"; it sent {_shown(line)}" if isinstance(error, ValueError) else ""
            raise Unloadable(f"{error}{sent}") from None
        # What the proxies' own code does says nothing about the program.
        found = self._local.inventory
        classes = {n: replace(c, methods=_bare(c.methods), location="") for n, c in found.classes.items()}
        return Inventory(_bare(found.functions), classes)

    def run(self, code: str, variables: Mapping[str, Any], *, seed: int = 0, patience: float = 1) -> Any:
        """See `Host.run`."""
        _ = self.inventory
        self._seconds = self.timeout * patience
        return self._local.run(code, variables, seed=seed)

    def close(self) -> None:
        """See `Host.close`."""
        if self._child:
            self._child.close()

    def _running(self) -> Child:
        if self._child is None or self._child.closed:
            try:
                words = shlex.split(self._command) if os.name == "posix" else self._command
                self._child = Child(words or [""], self._cwd)
            except (OSError, ValueError) as error:
                raise Raised(f"cannot start {self._command!r}: {getattr(error, 'strerror', error)}") from None
        return self._child

    def _describe(self) -> tuple[Any, bytes]:
        return self._ask("describe", '{"op": "describe", "args": {}}', max(self.timeout, LEAST_TIME_TO_START))

    def _ask(self, operation: str, request: str, seconds: float) -> tuple[Any, bytes]:
        """The result of one request, and the line that held it."""
        child, line = self._running(), bytearray()
        try:
            with child.exchange(seconds):
                with contextlib.suppress(BrokenPipeError):  # it may have said why it quit
                    child.requests.writelines([request.encode(), b"\n"])
                    child.requests.flush()
                while len(line) <= LONGEST_REPLY:
                    if not (chunk := child.replies.read1()):
                        raise EOFError
                    line += chunk
                    if b"\n" in chunk and line.strip():
                        break
        except (Raised, Stopped) as error:
            sent = f"{_shown(line)} and no line end" if line else "nothing"
            raise type(error)(f"asked for {operation}, the program sent {sent}, and {error}") from None
        try:
            reply = json.loads(line)
        except (ValueError, RecursionError):
            reply = None
        match reply:
            case {"error": why} if why is not None:
                unwritten = str(why).lower().startswith("not implemented")
                raise (Unwritten if unwritten else Raised)(f"{operation} answered {_shown(line)}")
            case {"result": result}:
                return result, bytes(line)
        child.close()  # its next line would be taken for the answer to the next request
        wanted = 'one line {"result": ...} or {"error": ...}'
        wanted += f" of at most {LONGEST_REPLY >> 20} MiB" if len(line) > LONGEST_REPLY else ""
        raise Raised(
            f"asked for {operation}, the program sent {_shown(line)}, not {wanted}. Log to standard error."
        )

    def _call(self, operation: str, arguments: Mapping[str, Any]) -> tuple[Any, Any]:
        """An operation's result, decoded and as it was sent."""
        if self._child and self._child.closed:
            self._describe()  # starting up does not count against the call's time
        request = protocol.encode({"op": operation, "args": arguments})
        self.last_requests = [*self.last_requests, request] if "model" in arguments else [request]
        result, line = self._ask(operation, request, self._seconds)
        try:
            return protocol.decode(operation, result, self._dtype), result
        except (ValueError, OverflowError) as error:
            raise Raised(
                f"asked for {operation}, the program sent {_shown(line)}; expected {error}"
            ) from None

    def _proxies(self, description: Any) -> dict[str, Any]:
        if not isinstance(description, dict) or not isinstance(names := description.get("operations"), list):
            raise ValueError('the result of describe must be an object with a list of "operations"')
        if (precision := description.get("precision", "float64")) not in ("float32", "float64"):
            raise ValueError('"precision" must be "float32" or "float64"')
        self._dtype = np.dtype(precision)
        for name in (str(name) for name in names if name not in _KNOWN):
            raise ValueError(f"describe lists {name!r}, which is not an operation{suggestion(name, _KNOWN)}")
        owners = dict.fromkeys(name.partition(".")[0] for name in names)
        options = description.get("options", {})
        if not isinstance(options, dict) or not all(
            n in owners and isinstance(options[n], dict) for n in options
        ):
            raise ValueError('"options" must map listed functions and estimators to objects of defaults')
        proxies = {}
        for name in owners:
            offered = options.get(name, {})
            for option in offered:
                free = name in ESTIMATORS and option.isidentifier() and not keyword.iskeyword(option)
                if not free and option not in OPERATIONS[name].optional:
                    raise ValueError(f"{name} cannot have an option named {option!r}")
            defaults = dict.fromkeys(OPERATIONS[name].parameters, Parameter.empty) | offered
            parameters = [
                Parameter(n, Parameter.POSITIONAL_OR_KEYWORD, default=d) for n, d in defaults.items()
            ]
            proxies[name] = (
                self._estimator(name, parameters, names)
                if name in ESTIMATORS
                else self._function(name, parameters)
            )
        return proxies

    def _function(self, name: str, parameters: list[Parameter]) -> Any:
        signature = Signature(parameters)

        def function(*args: Any, **kwargs: Any) -> Any:
            return self._call(name, _arguments(signature, args, kwargs))[0]

        vars(function)["__signature__"] = signature
        return function

    def _estimator(self, name: str, parameters: list[Parameter], operations: list[str]) -> Any:
        if f"{name}.fit" not in operations:
            raise ValueError(f"describe must list {name}.fit too")

        def initialise(model: Any, /, *args: Any, **kwargs: Any) -> None:
            vars(model).update(_arguments(Signature(parameters), args, kwargs))

        def fit(model: Any, X: Any, y: Any) -> Any:
            settings = {parameter.name: getattr(model, parameter.name) for parameter in parameters}
            fitted, result = self._call(f"{name}.fit", {"X": X, "y": y, **settings})
            vars(model).update(fitted, _reply=lambda: result)  # not data, so that it is not taken for θ
            return model

        def query(operation: str) -> Callable[[Any, Any], Any]:
            return lambda model, X: self._call(operation, {"model": model._reply(), "X": X})[0]

        vars(initialise)["__signature__"] = Signature(
            [Parameter("_", Parameter.POSITIONAL_ONLY), *parameters]
        )
        queries: dict[str, Any] = {
            op.partition(".")[2]: query(op) for op in operations if op.startswith(f"{name}.predict")
        }
        return type(name, (), {"__init__": initialise, "fit": fit, **queries})


def _arguments(signature: Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    return bound.arguments


def _bare(functions: Mapping[str, Function]) -> dict[str, Function]:
    return {name: Function(name, function.parameters, loops=True) for name, function in functions.items()}


def _shown(line: bytes | bytearray) -> str:
    return repr(line[:200].decode(errors="replace").strip() + "…" * (len(line) > 200))
