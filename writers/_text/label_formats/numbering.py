"""From names with the numbers that a file gives them, to a name for each of the model's classes."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from writer_utils._errors import Error
from writers._text.labels import UNNAMED
from writers._text.lines import UserFile

MAX_CLASSES = 5_000_000

_INDEX = re.compile(r"([0-9]{1,18})(\.0*)?")  # A spreadsheet may turn 3 into 3.0.


class Numbered(NamedTuple):
    """`counts_from_one` is for formats that keep 0 for a background that they do not list."""

    pairs: list[tuple[int, str]]
    counts_from_one: bool = False

    @classmethod
    def in_order(cls, names: Iterable[str]) -> "Numbered":
        return cls(list(enumerate(names)))


def as_index(value: object) -> int | None:
    match = isinstance(value, str | int | float) and _INDEX.fullmatch(str(value).strip())
    return int(match[1]) if match else None


def by_index(
    found: Numbered, classes: int | None, may_have_background: bool, file: UserFile
) -> list[str]:
    """A gap keeps later classes at their index."""
    names: dict[int, str] = {}
    for index, name in found.pairs:
        if re.search(r"[\r\n\0\ud800-\udfff]", name := name.strip(" \t\r\n")):
            raise Error(
                f"The label {name!r:.60} in {file.name} is not one line of text. Rename it."
            )
        if names.setdefault(index, name) != name:
            raise Error(
                f"{file.name} gives the index {index} to both {names[index]!r:.60} and "
                f"{name!r:.60}. Give each class its own."
            )
    if names and not any(names.values()):
        raise Error(f"{file.name} has no names beside its indices. Check that it is whole.")
    last = max(names, default=-1)
    if last > MAX_CLASSES:
        raise Error(
            f"{file.name} has the index {last:,}, over the limit of {MAX_CLASSES:,} classes. "
            "Number the classes as the model does, from 0."
        )
    first = 0
    if names and 0 not in names:
        if found.counts_from_one and may_have_background and classes == last + 1:
            names[0] = "background"
        elif found.counts_from_one or classes == last:
            first = 1
    return [names.get(index) or UNNAMED for index in range(first, last + 1)]
