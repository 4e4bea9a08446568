"""The course's chapters: a file each, with the operations to write in it."""

from dataclasses import dataclass

from fitspec.operations import BEYOND_THE_TUTORIAL, OPERATIONS


@dataclass(frozen=True)
class Chapter:
    name: str
    module: str  # a name that later chapters can import
    operations: tuple[str, ...]

    @property
    def file(self) -> str:
        return f"{self.module}.py"


_TAUGHT = [operation for operation in OPERATIONS if operation not in BEYOND_THE_TUTORIAL]
PLAN = tuple(
    Chapter(name, f"ch{number}_{name}", tuple(op for op in _TAUGHT if OPERATIONS[op].chapter == name))
    for number, name in enumerate(dict.fromkeys(operation.chapter for operation in OPERATIONS.values()), 1)
)


def home(operation: str) -> Chapter:
    return next(chapter for chapter in PLAN if operation in chapter.operations)
