"""The project's exception and warning, and help with their wording."""

import sys
import warnings
from collections.abc import Iterable

_PACKAGES = ("writers", "writer_utils")


class Error(ValueError):
    """A model, file or value that cannot be used. The message names the cause and the fix."""


class MetadataWarning(UserWarning):
    """The metadata is written, but it does not match the model. The message names the fix."""


def warn(message: str) -> None:
    """Issues a `MetadataWarning` that points at the first caller outside this project."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in _PACKAGES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, MetadataWarning, stacklevel=level)


def printable(text: str) -> str:
    """Returns users' text with whatever a terminal would act on spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def joined_words(words: Iterable[str], last: str = "and") -> str:
    *most, final = list(words) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun[-1] in 'sx' else 's'}"
