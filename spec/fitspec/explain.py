"""`fitspec explain`: the clauses, to read in a terminal."""

import inspect
import re
import shutil
import textwrap
from collections.abc import Iterator

from fitspec.clauses import Clause, select
from fitspec.errors import Misuse, suggestion
from fitspec.operations import CHAPTERS, OPERATIONS
from fitspec.reports import outline
from fitspec.reports.maths import readable

WIDEST = 100  # columns; longer lines of prose are hard to read


def explain(prefix: str | None) -> str:
    """The list of all clauses, or in full those that an id, a prefix or an operation's name picks out."""
    if not prefix:
        return "\n".join(_listing())
    blocks = []
    for operation, group in outline.by_operation(_chosen(prefix)).items():
        blocks += [*map(_clause, group), _mistakes(operation)]
    return "\n\n".join(filter(None, blocks))


def _chosen(prefix: str) -> list[Clause]:
    try:
        return select([prefix])
    except Misuse:
        if prefix in OPERATIONS:
            return [clause for clause in select() if clause.operation == prefix]
        if "." not in prefix and (hint := suggestion(prefix, [*CHAPTERS, *OPERATIONS])):
            raise Misuse(f"no clause or operation matches {prefix!r}{hint}") from None
        raise


def _listing() -> Iterator[str]:
    for chapter in CHAPTERS:
        yield outline.TITLES[chapter]
        for operation, group in outline.by_operation(select([f"{chapter}."])).items():
            yield f"  {outline.signature(operation)}"
            yield from (f"    {clause.level:<6}  {clause.id}{'  (--full)' * clause.full}" for clause in group)
        yield ""
    yield "Read one with `fitspec explain ID`. The start of an id, or an operation's name, works too."


def _clause(clause: Clause) -> str:
    when = ", only with --full" if clause.full else ""
    parts = [
        f"{clause.id}\n  {clause.level} hold for {outline.signature(clause.operation)}{when}",
        _wrap(clause.statement),
        clause.formula and f"      {readable(clause.formula)}",
        clause.why and _wrap(f"Why: {clause.why}"),
        f"  The property, in {clause.check.__module__}:\n{textwrap.indent(_source(clause), '      ')}",
    ]
    return "\n\n".join(filter(None, parts))


def _source(clause: Clause) -> str:
    """Without the decorator and the docstring, which the lines above it have already said."""
    source = inspect.getsource(clause.check)
    return re.sub(
        r'^ +r?""".*?"""\n', "", source[source.index("def ") :], count=1, flags=re.M | re.S
    ).rstrip()


def _mistakes(operation: str) -> str:
    items = [_wrap(f"- {fault.cause} {fault.fix}", hanging=2) for fault in outline.mistakes(operation)]
    return "\n".join([f"The usual mistakes in {operation}:", *dict.fromkeys(items)]) if items else ""


def _wrap(text: str, hanging: int = 0) -> str:
    width = max(40, min(WIDEST, shutil.get_terminal_size().columns))
    return textwrap.fill(
        text, width, initial_indent="  ", subsequent_indent=" " * (2 + hanging), break_on_hyphens=False
    )
