"""Goes through a target's definitions, binds those that are operations, and accounts for the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fitspec.errors import Misuse, Undecided, Unwritten, defect, suggestion
from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.options import Options
from fitspec.oracles.families import LINEAR
from fitspec.targets.binding import attempts, kinds, modes, recipes, recognition, shadows, vocabulary
from fitspec.targets.binding.omissions import Omission, driven_trainer
from fitspec.targets.binding.sites import Site, Unbound, Unrelated
from fitspec.targets.bound import Bound
from fitspec.targets.bound import Function as Formula
from fitspec.targets.host import Class, Function, Host, Parameter

UNWRITTEN = Unrelated("it is not written yet")


class Binder:
    def __init__(self, host: Host, options: Options) -> None:
        self.host, self.inventory, self.options = host, host.inventory, options
        self.bound: list[Bound] = []
        self.unchecked: dict[str, str] = {}  # public name: why
        self._sites_of: dict[str, Site] = {}  # by subject
        self._check_options()
        unbound = []
        for site in map(modes.with_usual_loss, self._sites()):
            usual, *others = modes.of(site, kinds.kind_of(site))
            if reason := self._bind(usual):
                unbound.append((usual, reason))
            unbound += [(mode, reason) for mode in others if (reason := self._bind(mode))]
        for site, reason in unbound:
            self._account_for(site, reason)
        for name, why in self.inventory.lost.items():
            self._account_for_lost(name, why)
        for bound in self.bound:
            self.unchecked.pop(bound.name.partition(".")[0], None)
            bound.peers = self.bound
        for bound in self.bound:
            if isinstance(bound, Formula):
                recognition.align(bound)
        self.bound.sort(key=lambda bound: list(OPERATIONS).index(bound.operation))

    def _check_options(self) -> None:
        functions, classes = self.inventory.functions, self.inventory.classes
        methods = {f"{c}.{name}": method for c in classes for name, method in classes[c].methods.items()}
        for operation, name in self.options.bind.items():
            _require(operation, OPERATIONS, f"--bind {operation}={name}: no operation is called")
            _require(name, [*functions, *classes, *methods], f"--bind {operation}={name}: the target has no")
        callables = [*functions.values(), *methods.values()]
        settable = {p.name for c in classes.values() for p in c.parameters}
        settable |= {
            name for c in callables for name in (*c.attributes, *(p.name for p in c.parameters + c.script))
        }
        for name in self.options.set:
            _require(name, settable, f"--set {name}: nothing in the target takes")

    def _sites(self) -> Iterator[Site]:
        selected, settings = self.inventory.selected, self.options.set
        chosen = {name: operation for operation, name in self.options.bind.items()}
        for name, function in self.inventory.functions.items():
            if selected in (None, name):
                yield Site(self.host, function, settings=settings, chosen=chosen.get(name))
        for name, owner in self.inventory.classes.items():
            if selected not in (None, name):
                continue
            transforms = "transform" in owner.methods and not vocabulary.family(name)
            if (
                vocabulary.kind(name) == "unrelated" or (transforms and "predict" not in owner.methods)
            ) and name not in chosen:
                self.unchecked[name] = "it is another kind of model"
                continue
            self.unchecked[name] = "it has no method that is an operation"
            written = [method for method in owner.methods.values() if not method.foreign]
            for method in owner.methods.values():
                if written and method.foreign and method.name != "fit":
                    continue
                declared = {p.name for p in (*owner.parameters, *method.parameters)}
                extra = tuple(Parameter(n, False) for n in settings if n in method.attributes - declared)
                whole = chosen.get(name) if vocabulary.is_a(method.name, "fit") else None
                yield Site(
                    self.host, method, owner, settings, extra, chosen.get(f"{name}.{method.name}", whole)
                )

    def _bind(self, site: Site) -> Unbound | None:
        """Binds what it can, or returns the reason why nothing could be."""
        if site.function.stub:
            return UNWRITTEN
        kind = kinds.kind_of(site)
        if kind == "trainer" and site.unnamed(recipes.ROLES) and (driven := driven_trainer(site, self.bound)):
            return Unrelated(f"it calls {driven}, which is checked")
        try:
            found = attempts.bind(site, kind)
        except Unwritten:
            return UNWRITTEN
        except Unbound as error:
            return error
        except Exception as error:
            reason = str(error) if isinstance(error, Undecided) else defect(error)
            if site.mode or (isinstance(error, Undecided) and kind == "cross_validation"):
                return Unbound(reason)
            self._doubt(site, reason)
            return None
        self._sites_of[site.subject] = site
        for bound in found:
            bound.doubt = site.borrowing(bound.code)
        self.bound += [shadows.exposed(site, bound) for bound in found]
        return None

    def retract(self, bound: Bound, reason: str) -> None:
        """Undo a binding that was only a guess or an extra, and that its values have not borne out."""
        self.bound.remove(bound)
        site = self._sites_of[bound.subject]
        if site.owner and not self._has(site.owner):
            self.unchecked[site.owner.name] = "it has no method that is an operation"
        self._account_for(site, Unbound(reason))
        if site.owner and self._has(site.owner):
            self.unchecked.pop(site.owner.name, None)

    def _account_for(self, site: Site, obstacle: Unbound) -> None:
        name, owner, reason, kind = site.function.name, site.owner, str(obstacle), kinds.kind_of(site)
        if site.mode:
            self.unchecked[f"{site.name} with {site.mode}"] = reason
        elif not isinstance(obstacle, Unrelated) and (
            site.chosen or Omission(site, kind, self.bound).matters(obstacle)
        ):
            prefix = "" if reason.startswith("it ") else "it could not be run: "
            evident = "--" in reason or reason.startswith(("NameError", "AttributeError"))
            way_out = "" if evident else "; a few lines under the specification's names can call it"
            self._doubt(site, site.borrowing() or f"{prefix}{reason}{way_out}")
        elif owner and not self._has(owner):
            if kind == "trainer":
                self.unchecked[owner.name] = reason
        elif not name.startswith("_") and not any(f".{name}(" in bound.all_code for bound in self.bound):
            self.unchecked[site.name] = reason

    def _has(self, owner: Class) -> bool:
        return any(bound.name.startswith(f"{owner.name}.") for bound in self.bound)

    def _account_for_lost(self, name: str, why: str) -> None:
        """A definition that could not be loaded."""
        kind = vocabulary.kind(name)
        if self.inventory.selected or kind in ("unrelated", "other"):
            return
        if kind in ("trainer", "loss", "gradient") or (
            vocabulary.says(name, "regression") and name[0].isupper()
        ):
            stand_in = Function(name if kind in ("loss", "gradient") else f"fit_{name}", ())
            self._doubt(Site(self.host, stand_in), f"it could not be loaded: {why}", name)
        else:
            self.unchecked[name] = why

    def _doubt(self, site: Site, reason: str, name: str | None = None) -> None:
        kind = kinds.kind_of(site) or ""
        family = kinds.families_of(site, kind)[0]
        kind = "trainer" if kind == "perhaps" and vocabulary.says(site.function.name, "regression") else kind
        likeliest = {
            "trainer": ESTIMATORS[family is not LINEAR],
            "prediction": "linear_predict" if family is LINEAR else "logistic_predict",
        }.get(kind, kind if kind in OPERATIONS else f"{family.name}_{kind}")
        operation = site.name if site.name in OPERATIONS else likeliest
        if operation in OPERATIONS:
            bound = Bound(**site.identity(operation), doubt=reason)
            self.bound.append(replace(bound, name=name, subject=name) if name else bound)
        else:
            self.unchecked[site.name] = reason


def _require(name: str, known: Iterable[str], complaint: str) -> None:
    if name not in known:
        raise Misuse(f"{complaint} {name}{suggestion(name, known)}")
