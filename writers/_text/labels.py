"""Labels, one to a line."""

import re

from writers._text.lines import without_final_blanks

# Some readers skip an empty line, which would shift every later class.
UNNAMED = "???"

_BACKGROUND = re.compile(r"_*(background|bg|unlabell?ed|void|none|dummy|n/a)_*|\?+", re.IGNORECASE)


def fit_labels(lines: list[str], classes: int | None) -> list[str]:
    """Returns a name for each class. Blank lines are classes unless the count shows otherwise."""
    named = [line for line in lines if line]
    if len(named) == classes:
        return named
    return [line or UNNAMED for line in without_final_blanks(lines)]


def is_background(label: str) -> bool:
    return bool(_BACKGROUND.fullmatch(label))


def count_advice(labels: list[str], classes: int, *, add: str, drop: str) -> str:
    """Returns the fix for a wrong count. `add` and `drop` say how to change the first class."""
    if len(labels) == classes + 1:
        kind = "is likely" if is_background(labels[0]) else "may be a title or"
        return f"The first, {labels[0]!r}, {kind} a background class that the model lacks: {drop}."
    if labels and len(labels) == classes - 1 and not is_background(labels[0]):
        return f"The model likely has a background class before {labels[0]!r}: {add}."
    return "Give the labels that the model was trained with, one for each class."
