"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from fitspec.errors import Misuse

_FORMATS = ("json", "junit", "html", "csv")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Misuse as error:
            from fitspec.reports.text import printable

            click.echo(printable(f"fitspec: {error}"), err=True)
            ctx.exit(2)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="fitspec")
def main() -> None:
    """Check linear, polynomial and logistic regression code against an executable specification."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show θ


def _pairs(_: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name and equals):
            raise Misuse(f"--{option.name} {text}: write it as {option.metavar}")
        pairs[name] = value
    return pairs


def _file(format: str, help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        f"--{format}", type=click.Path(path_type=Path, readable=False), metavar="FILE", help=help
    )


@main.command()
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option(
    "--full/--quick", default=None, help="Add MNIST, agreement with scikit-learn, and more examples."
)
@click.option("--strict/--no-strict", default=None, help="Also fail on fragility and on other conventions.")
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="Draw other examples.")
@click.option("--only", multiple=True, metavar="PATTERN", help="A clause id, its start, or a glob pattern.")
@click.option("--set", multiple=True, metavar="NAME=VALUE", callback=_pairs, help="Pass a keyword argument.")
@click.option("--bind", multiple=True, metavar="OPERATION=NAME", callback=_pairs, help="Say what a name is.")
@click.option("--require", multiple=True, metavar="OPERATION", help="Fail a target that lacks it.")
@click.option("--exec", "commands", multiple=True, metavar="COMMAND", help="Check a line-protocol program.")
@click.option("--timeout", type=float, metavar="SECONDS", help="For one call; 20 by default, more on MNIST.")
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Targets at once; one a core by default."
)
@click.option("--details", is_flag=True, help="Print every report, however many targets there are.")
@_file("json", "Write a report for programs.")
@_file("junit", "Write JUnit XML for a CI system.")
@_file("html", "Write a page with plots.")
@_file("csv", "Write a gradebook.")
def check(
    targets: tuple[str, ...], commands: tuple[str, ...], jobs: int | None, details: bool, **given: Any
) -> None:
    """Check each TARGET, and name its mistakes.

    A TARGET is file.py, notebook.ipynb, package.module, or a folder of submissions, each with an optional
    :Name. With none, check those under [tool.fitspec] in pyproject.toml, or else the reference.

    \b
    Exit status:  0 conforms   1 fails   2 unloadable, or wrong usage   3 undecided
    """
    from fitspec import command, settings

    files = {format: path for format in _FORMATS if (path := given.pop(format))}
    given["set"] = {name: settings.literal(text) for name, text in given["set"].items()}
    sys.exit(command.check(targets, commands, given, files, jobs, details))


@main.command()
@click.argument("clause", required=False)
def explain(clause: str | None) -> None:
    """List the clauses, or show those that start with CLAUSE."""
    from fitspec.explain import explain

    click.echo(explain(clause))


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
def learn(folder: Path) -> None:
    """Start the course in FOLDER, or check your work there."""
    from fitspec.course import learn

    sys.exit(learn(folder))
