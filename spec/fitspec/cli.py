"""The command line."""

import ast
import os
import sys
import tempfile
from pathlib import Path

import click

from fitspec.errors import Misuse


@click.group()
@click.version_option(package_name="fitspec")
def main() -> None:
    """Check regression code against an executable specification."""


def _literal(text):
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


@main.command()
@click.argument("targets", nargs=-1)
@click.option("--full", is_flag=True)
@click.option("--strict", is_flag=True)
@click.option("--seed", default=0)
@click.option("--timeout", default=20.0)
@click.option("--only", multiple=True)
@click.option("--require", multiple=True)
@click.option("--set", multiple=True)
@click.option("--bind", multiple=True)
@click.option("--exec", "commands", multiple=True)
@click.option("--json", type=Path)
@click.option("--html", type=Path)
def check(targets, commands, json, html, **given):
    """Check each TARGET."""
    from fitspec import outputs
    from fitspec.checking import Job
    from fitspec.options import Options
    from fitspec.results import exit_code

    given["set"] = {n: _literal(v) for n, _, v in (pair.partition("=") for pair in given["set"])}
    given["bind"] = {n: v for n, _, v in (pair.partition("=") for pair in given["bind"])}
    files = {format: path for format, path in (("json", json), ("html", html)) if path}
    named = [(t, "python") for t in targets] + [(c, "program") for c in commands]
    reports = []
    try:
        outputs.verify(files, targets)
        with tempfile.TemporaryDirectory() as os.environ["HYPOTHESIS_STORAGE_DIRECTORY"]:
            for name, kind in named or [("fitspec_reference", "python")]:
                reports.append(Job(name, kind, Options(**given), pictures=bool(html)).run())
                from fitspec.reports import terminal

                click.echo(terminal.render(reports[-1]))
    except Misuse as error:
        click.echo(f"fitspec: {error}", err=True)
        sys.exit(2)
    for format, path in files.items():
        outputs.write(format, path, reports)
    sys.exit(exit_code(report.verdict for report in reports))


@main.command()
@click.argument("clause", required=False)
def explain(clause):
    """Show a clause, or list them."""
    from fitspec.explain import explain

    click.echo(explain(clause))


@main.command()
@click.argument("folder", type=Path)
def learn(folder):
    """Take the course in FOLDER."""
    from fitspec.course import learn

    sys.exit(learn(folder))
