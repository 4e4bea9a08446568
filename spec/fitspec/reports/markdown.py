"""Renders the specification's pages from the clauses, and its figures from the reference.

Run it as `python -m fitspec.reports.markdown FOLDER`.
"""

from pathlib import Path
from typing import NamedTuple

import click
from jinja2 import Environment, PackageLoader, StrictUndefined

from fitspec.clauses import select
from fitspec.operations import CHAPTERS
from fitspec.reports import outline

FIGURES = {
    "line": ("linear", "The least-squares line through the tutorial's 30 noisy points"),
    "linear-loss": ("linear", "The loss by step of batch descent"),
    "degrees": ("polynomial", "Degrees 1, 4 and 15 on the tutorial's cosine, with their 10-fold errors"),
    "sigmoid": ("logistic", "The sigmoid"),
    "logistic-loss": ("logistic", "The cross-entropy by step of batch descent"),
    "confusion": ("mnist", "The confusion matrix of the 10,000 test images"),
}


class Section(NamedTuple):
    """A section of the tutorial, the operations that it teaches, and the prefixes of their clauses."""

    title: str
    operations: str
    prefixes: str


TUTORIAL = [
    Section("Basic form of linear regression", "linear_predict", "linear.predict"),
    Section(
        "Gradient descent: the loss and its gradient",
        "linear_loss linear_gradient",
        "linear.loss linear.gradient",
    ),
    Section("Univariate regression in NumPy", "linear_descent", "linear.descent"),
    Section(
        "Univariate and multiple regression in scikit-learn",
        "least_squares LinearRegression",
        "linear.least-squares linear.fit",
    ),
    Section("Training, validation and test sets", "train_validation_test_split", "validation.split"),
    Section(
        "Using the validation set: hyperparameters, and when to stop",
        "choose_degree early_stopping",
        "validation.choice validation.early-stopping",
    ),
    Section("Cross-validation", "kfold mean_squared_error", "validation.kfold metrics.mse"),
    Section(
        "Polynomial regression",
        "polynomial_features polynomial_fit polynomial_predict",
        "polynomial.features polynomial.fit polynomial.predict",
    ),
    Section("Underfitting and overfitting", "cross_validation_scores", "validation.scores"),
    Section(
        "Logistic regression: the hypothesis",
        "sigmoid logistic_probability logistic_predict",
        "logistic.sigmoid. logistic.probability logistic.predict",
    ),
    Section("The cross-entropy loss", "logistic_loss", "logistic.loss"),
    Section(
        "The derivation of its gradient",
        "sigmoid_derivative logistic_gradient logistic_descent",
        "logistic.sigmoid-derivative logistic.gradient logistic.descent",
    ),
    Section("Logistic regression in NumPy: training on MNIST", "logistic_sgd", "logistic.sgd mnist.sgd"),
    Section(
        "Logistic regression in NumPy: saving, loading and testing",
        "save_theta load_theta accuracy",
        "logistic.save logistic.load metrics.accuracy",
    ),
    Section(
        "Logistic regression in scikit-learn", "LogisticRegression", "logistic.fit softmax.fit mnist.fit"
    ),
    Section(
        "What scikit-learn minimises on ten classes",
        "softmax softmax_loss softmax_gradient",
        "softmax.softmax softmax.loss softmax.gradient",
    ),
    Section(
        "The classification report",
        "confusion_matrix precision recall f1_score classification_report",
        "metrics.confusion metrics.precision metrics.recall metrics.f1 metrics.report",
    ),
    Section(
        "Beyond the tutorial: other measures of a regression",
        "root_mean_squared_error mean_absolute_error r2_score",
        "metrics.rmse metrics.mae metrics.r2",
    ),
]


def pages() -> dict[str, str]:
    """The text of each page, by its file's name."""
    loader = PackageLoader("fitspec.reports")
    templates = Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    chapters = {chapter: select([f"{chapter}."]) for chapter in CHAPTERS}
    templates.globals.update(outline=outline, select=select, source=_source, figures=FIGURES)
    rendered = {"README.md": templates.get_template("index.md").render(chapters=chapters, tutorial=TUTORIAL)}
    for chapter, clauses in chapters.items():
        rendered[f"{chapter}.md"] = templates.get_template("chapter.md").render(
            chapter=chapter, clauses=clauses
        )
    return rendered


def _source(operation: str) -> str:
    """Where the reference defines it, as seen from the pages."""
    import fitspec_reference

    return f"../reference/{getattr(fitspec_reference, operation).__module__.replace('.', '/')}.py"


def figures() -> dict[str, str]:
    """Each figure as SVG, by its file's name. The last needs a fit to all of MNIST."""
    import fitspec_reference
    from fitspec.options import Options
    from fitspec.reports import pictures, plots
    from fitspec.runner import Session
    from fitspec.targets.local import LocalHost

    session = Session("reference", LocalHost(fitspec_reference), Options())
    firsts = [clauses[0] for clauses in outline.by_operation(select()).values()]
    session.report([*firsts, *select(["mnist.fit.ten-classes"])])
    drawn = pictures.collect(session)
    return {f"{name}.svg": plots.svg(drawn[name], "reference") for name in FIGURES}


@click.command(help="Write the specification's pages and figures into FOLDER.")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    files = pages() | {f"figures/{name}": text for name, text in figures().items()}
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    click.echo(f"Wrote {len(files)} files into {folder}")


if __name__ == "__main__":
    main()
