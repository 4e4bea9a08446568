"""Goes through a target's definitions and binds each one that is an operation."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from fitspec.errors import Misuse, Undecided, Unwritten
from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.options import Options
from fitspec.oracles.families import FAMILIES, LINEAR, LOGISTIC, Family
from fitspec.targets.binding import context, formulas, helpers, named, trainers, vocabulary
from fitspec.targets.binding.sites import Site, Unbound
from fitspec.targets.bound import Bound
from fitspec.targets.host import Class, Function, Host, Parameter

_KINDS = {"predict": "prediction", "descent": "trainer", "sgd": "trainer", "squares": "trainer"}
_STATE = ("X", "y", "theta", "intercept", "penalty", "inverse_penalty", "m", "n", "classes")


class Binder:
    def __init__(self, host: Host, options: Options) -> None:
        self.host, self.inventory, self.options = host, host.inventory, options
        self.bound: list[Bound] = []
        self.unchecked: dict[str, str] = {}
        self.chosen = {name: operation for operation, name in options.bind.items()}
        self._check_options()
        failures = [failure for site in self._sites() if (failure := self._bind(site))]
        for site, kind, reason in failures:
            self._account_for(site, kind, reason)
        self.bound.sort(key=lambda bound: list(OPERATIONS).index(bound.operation))
        for bound in self.bound:
            bound.peers = self.bound

    def _check_options(self) -> None:
        functions, classes = self.inventory.functions, self.inventory.classes
        names = [*functions, *classes, *(f"{c}.{m}" for c in classes for m in classes[c].methods)]
        for operation, name in self.options.bind.items():
            for word, known, what in (
                (operation, OPERATIONS, "no operation"),
                (name, names, "nothing in the target"),
            ):
                if word not in known:
                    hint = "".join(f"; did you mean {close}?" for close in get_close_matches(word, known, 1))
                    raise Misuse(f"--bind {operation}={name}: {what} is called {word}{hint}")
        callables = [
            *functions.values(),
            *classes.values(),
            *(m for c in classes.values() for m in c.methods.values()),
        ]
        settable = {p.name for c in callables for p in c.parameters}  # type: ignore[attr-defined]
        settable |= {name for c in callables for name in getattr(c, "attributes", ())}
        for name in self.options.set.keys() - settable:
            raise Misuse(f"--set {name}: nothing in the target takes an argument of that name")

    def _sites(self) -> Iterator[Site]:
        selected, settings = self.inventory.selected, self.options.set
        for name, function in self.inventory.functions.items():
            if selected in (None, name):
                yield Site(self.host, function, settings=settings)
        for name, owner in self.inventory.classes.items():
            if selected not in (None, name):
                continue
            if vocabulary.kind(name) == "unrelated" and name not in self.chosen:
                self.unchecked[name] = "its name is that of another kind of model"
                continue
            self.unchecked[name] = "it has no method that is an operation"
            declared = {p.name for p in owner.parameters}
            for method in [*owner.methods.values(), *self._training_constructor(owner)]:
                declared_here = declared | {p.name for p in method.parameters}
                extra = tuple(Parameter(n, False) for n in settings if n in method.attributes - declared_here)
                yield Site(self.host, method, owner, settings, extra)

    def _training_constructor(self, owner: Class) -> list[Function]:
        if "predict" not in owner.methods or any(vocabulary.is_a(name, "fit") for name in owner.methods):
            return []
        if any(vocabulary.kind(name) == "trainer" and not name.startswith("_") for name in owner.methods):
            return []
        return [Function("__init__", (), owner.location, owner.methods["predict"].uses)]

    def _kind(self, site: Site) -> str | None:
        if operation := self.chosen.get(site.name):
            ending = operation.partition("_")[2] if operation.startswith((*FAMILIES, "least")) else ""
            return "trainer" if operation in ESTIMATORS else _KINDS.get(ending, ending or operation)
        function = site.function
        kind = "trainer" if function.name == "__init__" else vocabulary.kind(function.name)
        if site.owner and kind == "trainer":  # only the methods that a user calls to fit
            entries = [m for name, m in site.owner.methods.items() if name in ("fit", "train")]
            entries = entries[:1] if "fit" not in site.owner.methods else [site.owner.methods["fit"]]
            reached = any(
                function.name in m.uses
                for m in site.owner.methods.values()
                if vocabulary.kind(m.name) == "trainer" and m is not function
            )
            inner = reached or (function.name.startswith("_") and function.name != "__init__")
            return kind if function in entries or not inner else None
        if kind in ("gradient", "perhaps") and self._returns_parameters(site, kind):
            return "trainer"
        return kind

    def _returns_parameters(self, site: Site, kind: str) -> bool:
        """`logistic_regression(X, y)` trains, and so does a `gradient` that returns the θ it was given."""
        names = [p.name for p in site.function.parameters]
        has = {
            role for name in names for role in vocabulary.roles(name, ["X", "y", "theta", "rate", "steps"])
        }
        if kind == "gradient":
            return "steps" in has or ("rate" in has and bool({*site.function.returns} & {*names}))
        return (
            site.owner is None and {"X", "y"} <= has and ("theta" not in has or bool({"rate", "steps"} & has))
        )

    def _families(self, site: Site, kind: str) -> list[Family]:
        operation = self.chosen.get(site.name) or self.chosen.get(site.owner.name if site.owner else "")
        if operation is None and site.owner is None and site.name in OPERATIONS:
            operation = site.name
        if operation is None:
            return context.families(site, kind)
        chapter = OPERATIONS[operation].chapter
        return [LOGISTIC if operation == "LogisticRegression" else FAMILIES.get(chapter, LINEAR)]

    def _bind(self, site: Site) -> tuple[Site, str | None, str] | None:
        """Binds what it can, or returns the reason why nothing could be."""
        kind, before = self._kind(site), len(self.bound)
        if site.function.stub:
            return site, None, "it is not written yet"
        try:
            if operation := named.operation_of(site, self.chosen.get(site.name)):
                if site.name == operation:
                    kind = operation
                    self.bound.append(named.bind(site, operation))
                elif kind not in ("trainer", "loss", "gradient", "prediction", "probability"):
                    self.bound.append(named.bind(site, operation))
            if len(self.bound) == before and kind:
                self.bound += self._by_values(site, kind)
        except Unwritten:
            return site, None, "it is not written yet"
        except Unbound as error:
            return site, kind, str(error)
        except Undecided as error:
            self._doubt(site, kind, str(error))
            return None
        if len(self.bound) == before:
            return site, None, "its name is not that of an operation"
        if data := site.script_data():
            for bound in self.bound[before:]:
                bound.doubt = _borrows(data)
        self.unchecked.pop(site.owner.name if site.owner else "", None)
        return None

    def _by_values(self, site: Site, kind: str) -> list[Bound]:
        function = site.function
        if kind == "trainer":
            return [self._trainer(site)]
        if kind in ("kfold", "polynomial_features"):
            return [getattr(helpers, kind)(site)]
        single = sum(p.required for p in function.parameters) == 1
        if kind in ("sigmoid", "sigmoid_derivative", "softmax") and single:
            return [helpers.activation(site, kind, claimed=not site.function.attributes)]
        found: list[Bound] = []
        problem = None
        for operation in helpers.METRICS:
            if kind == operation or (
                kind in (*helpers.METRICS, "perhaps") and self._returns(site, operation)
            ):
                try:
                    found.append(helpers.metric(site, operation, claimed=True))
                except Unbound as error:
                    problem = error
        if kind == "perhaps" and single:
            with suppress(Unbound):
                found.append(helpers.activation(site, "sigmoid", claimed=False))
        claims = {"mean_squared_error": "loss", "probability": "prediction", "sigmoid": "prediction"}
        claim = claims.get(kind, kind)
        both = claim in ("loss", "gradient") and len(function.returns) > 1
        kinds = (
            ["loss", "gradient", "prediction"]
            if kind == "perhaps"
            else ["loss", "gradient"]
            if both
            else [claim]
        )
        for each in [] if found else [k for k in kinds if k in ("loss", "gradient", "prediction")]:
            claimed = (
                each == claim
                and not both
                or self._returns(site, each)
                or (both and vocabulary.suggests(function.name, each))
            )
            try:
                found.append(self._formula(site, each, claimed))
            except Unbound as error:
                problem = error if each == claim or problem is None else problem
        if problem and not found:
            raise problem
        return found

    def _returns(self, site: Site, kind: str) -> bool:
        returns = site.function.returns
        return len(returns) > 1 and any(
            name.isidentifier() and vocabulary.kind(name) == kind for name in returns
        )

    def _formula(self, site: Site, kind: str, claimed: bool) -> Bound:
        families = self._families(site, kind)
        if kind == "prediction":
            families = [family for family in families if family in (LINEAR, LOGISTIC)]
            if (
                site.function.name not in OPERATIONS
                and LINEAR not in families
                and not vocabulary.suggests(site.function.name, "prediction")
            ):
                claimed = claimed and vocabulary.kind(site.function.name) == "probability"
            if (
                any(vocabulary.kind(name) == "softmax" for name in site.function.uses)
                or "argmax" in site.function.uses
            ):
                claimed = False
        elif families == [LINEAR] and vocabulary.says(site.function.name, "likelihood"):
            raise Unbound("a Gaussian likelihood is not a loss of the specification")
        if site.owner:
            arguments = {r for p in site.function.parameters for r in vocabulary.roles(p.name, ["theta"])}
            if kind == "prediction" and not arguments:
                raise Unbound("it is checked as part of the fitted model")
            state = [name for name in sorted(site.function.attributes) if vocabulary.roles(name, _STATE)]
            settings = {p.name for p in site.owner.parameters}
            claimed &= all(name in state or name.strip("_") in settings for name in site.function.attributes)
            site = replace(site, attributes=(*site.attributes, *map(Parameter, state)))
        if (
            vocabulary.mentions(site.function.uses, "rescales")
            and kind != "prediction"
            or "std" in site.function.uses
        ):
            claimed = False
        return formulas.Search(site, kind, families, claimed).bind()

    def _trainer(self, site: Site) -> Bound:
        families = self._families(site, "trainer")
        estimator = trainers.Search(site, families).bind()
        names = [site.function.name, site.owner.name if site.owner else ""]
        certain = any(vocabulary.is_a(name, "certain") or name in self.chosen for name in names)
        if (
            estimator.family is LOGISTIC
            and not certain
            and "probability" not in estimator.queries
            and site.owner
        ):
            offered = any(vocabulary.is_a(name, "probability") for name in site.owner.methods)
            if offered or not any(map(context.squashes, site.owner.methods.values())):
                raise Unbound("it classifies, but gives no sign of being logistic regression")
        return estimator

    def _account_for(self, site: Site, kind: str | None, reason: str) -> None:
        """An unbound definition leaves the verdict open if it is plainly an operation that nothing exercised."""
        name, owner = site.function.name, site.owner
        exercised = any(name in bound.uses for bound in self.bound)
        if owner:
            inherited = any(owner.name in other.bases for other in self.inventory.classes.values())
            exercised |= inherited or any(
                b.name.startswith(f"{owner.name}.") and b.operation in ESTIMATORS for b in self.bound
            )
        parameters = [slot.parameter.name for slot in site.slots]
        takes_data = all(any(vocabulary.has_role(p, role) for p in parameters) for role in ("X", "y"))
        plain = kind in ("trainer", "loss", "gradient") and (takes_data or bool(site.script_data()))
        plain &= vocabulary.kind(name) != "perhaps" or vocabulary.family(name) is not None
        if site.name in self.chosen or (plain and not exercised and not self._drives(site)):
            self._doubt(
                site,
                kind,
                _borrows(site.script_data()) if site.script_data() else f"it could not be run: {reason}",
            )
        elif owner and owner.name in self.unchecked and kind == "trainer":
            self.unchecked[owner.name] = reason
        elif not name.startswith("_") and not (owner and (owner.name in self.unchecked or self._asked(site))):
            self.unchecked[site.name] = reason

    def _drives(self, site: Site) -> bool:
        """Whether it only puts to use a trainer that is checked itself."""
        trainers = [bound.name.split(".")[0] for bound in self.bound if bound.operation in ESTIMATORS]
        return any(name in site.function.uses for name in trainers)

    def _asked(self, site: Site) -> bool:
        queries = [q for bound in self.bound for q in getattr(bound, "queries", {}).values()]
        return any(f".{site.function.name}(" in query.code for query in queries)

    def _doubt(self, site: Site, kind: str | None, reason: str) -> None:
        family = self._families(site, kind or "")[0]
        operation = {
            "trainer": ESTIMATORS[family is not LINEAR],
            "prediction": "linear_predict" if family is LINEAR else "logistic_predict",
        }.get(kind or "", kind if kind in OPERATIONS else f"{family.name}_{kind}")
        if operation not in OPERATIONS:
            self.unchecked[site.name] = reason
            return
        if reason.startswith("it could not") and "--set" not in reason:
            reason += f". If it takes its arguments in some other way, wrap it under the name {operation}"
        self.bound.append(Bound(**site.identity(operation), doubt=reason))
        self.unchecked.pop(site.owner.name if site.owner else "", None)


def _borrows(names: list[str]) -> str:
    return (
        f"it reads the script's own `{names[0]}`, which does not describe other data; pass it as an argument"
    )
