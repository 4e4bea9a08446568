"""The files that a learner starts from: the specification's signatures, statements and formulas."""

import textwrap
from collections.abc import Iterable

from fitspec.clauses import Clause, select
from fitspec.course.plan import Chapter, home
from fitspec.operations import ESTIMATORS, OPERATIONS
from fitspec.reports import outline
from fitspec.reports.maths import readable

WIDTH = 88

# What a clause's statement takes for granted: the form of the answer.
FORMS = {
    "linear_descent": "Take `steps` steps from `theta`, and return the last θ.",
    "least_squares": "Return θ. See `numpy.linalg.lstsq`.",
    "LinearRegression": "Least squares with an intercept b and weights w. X has no column of ones.",
    "polynomial_fit": "Return θ, intercept first.",
    "kfold": "Return a list of k pairs (train, test), each an array of row numbers.",
    "train_validation_test_split": "Return (train, validation, test), three arrays of row numbers. The sizes "
    "are numbers of rows. Shuffle with `seed`.",
    "cross_validation_scores": "Return an array of k scores.",
    "choose_degree": "Return one of `degrees`, judged on k folds.",
    "early_stopping": "Descend on the linear loss from `theta`, for at most `steps` steps.",
    "logistic_descent": "Take `steps` steps from `theta`, and return the last θ.",
    "logistic_sgd": "Start from `theta`, and return the last θ.",
    "LogisticRegression": "Minimise the softmax loss, with l2 = 1 / (C·m) on the weights and 0 on the "
    "intercepts. With only two classes, double l2: each column of W then holds half of the one set of "
    "weights. X has no column of ones. Use `scipy.optimize.minimize`, with "
    'method="L-BFGS-B" and your gradient as `jac`.',
    "save_theta": "See `numpy.save`.",
    "classification_report": "Return a dictionary of dictionaries. Its keys are `str(label)` for each label, "
    '"macro avg" and "weighted avg"; the key "accuracy" holds a number.',
}
METHODS = {
    "LinearRegression": {
        "fit(self, X, y)": "Keep w in `self.coef_` and b in `self.intercept_`, and return self.",
        "predict(self, X)": "Return one value for each row.",
    },
    "LogisticRegression": {
        "__init__(self, C=1.0)": "Keep C in `self.C`.",
        "fit(self, X, y)": "Keep the sorted labels in `self.classes_`, the weights in `self.coef_` (a row "
        "for each class) and the intercepts in `self.intercept_`. Return self.",
        "predict_proba(self, X)": "Return a row of probabilities for each row of X.",
        "predict(self, X)": "Return the most probable label for each row.",
    },
}
_WITNESSES = ("finite-differences", "own-loss", "tutorial")  # they test what another clause has already said


def starter(chapter: Chapter) -> str:
    advice = (
        "Replace each `raise NotImplementedError`, from the top down, and run `fitspec learn` on this folder."
    )
    heading = _docstring([f"{outline.TITLES[chapter.name]}.", outline.NOTATION[chapter.name], advice], "")
    top = "\n\n".join(filter(None, [heading, "import numpy as np", _imports(chapter)]))
    return "\n\n\n".join([top, *map(definition, chapter.operations)]) + "\n"


def _imports(chapter: Chapter) -> str:
    functions = set(chapter.operations) - set(ESTIMATORS)
    needed = {name for function in functions for name in OPERATIONS[function].builds_on}
    earlier = [name for name in OPERATIONS if name in needed and name not in chapter.operations]
    return "\n".join(
        f"from {source.module} import {', '.join(name for name in earlier if home(name) is source)}"
        for source in dict.fromkeys(map(home, earlier))
    )


def definition(operation: str) -> str:
    form = [FORMS[operation]] if operation in FORMS else []
    if operation in ESTIMATORS:
        methods = (_stub(method, [text], "    ") for method, text in METHODS[operation].items())
        return "\n\n".join([f"class {operation}:\n{_docstring(form, '    ')}", *methods])
    paragraphs = []
    for clause in filter(_defines, outline.by_operation(select())[operation]):
        paragraphs += [clause.statement, *[f"    {readable(clause.formula)}"] * bool(clause.formula)]
    return _stub(outline.signature(operation), [*paragraphs, *form], "")


def _defines(clause: Clause) -> bool:
    return (
        clause.level == "MUST"
        and not clause.full
        and not any(word in clause.id for word in _WITNESSES)
        and clause.chapter != "nist"
    )


def _stub(signature: str, paragraphs: list[str], indent: str) -> str:
    inside = indent + "    "
    return f"{indent}def {signature}:\n{_docstring(paragraphs, inside)}\n{inside}raise NotImplementedError"


def _docstring(paragraphs: Iterable[str], indent: str) -> str:
    first, *rest = paragraphs
    text = "\n\n".join(
        textwrap.fill(
            paragraph, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
        )
        for paragraph in (f'"""{first}', *rest)
    )
    return f'{text}\n{indent}"""' if "\n" in text else f'{text}"""'
