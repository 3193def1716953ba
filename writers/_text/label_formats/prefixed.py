"""Lines with an index: `0 cat`, `0: cat`, or `cat 0`. Not `20 euros`."""

import re

from writer_utils._errors import Error
from writers._text.label_formats.numbering import Numbered
from writers._text.lines import UserFile

_PREFIXED = re.compile(r"([0-9]{1,9})(?:[ \t]*[:=,;|)][ \t]*|\.[ \t]+|[ \t]+(?:- )?|$)(.*)")
_SUFFIXED = re.compile(r"(.*[^ \t:=])[ \t:=]{1,20}([0-9]{1,9})")
_QUOTED = re.compile(r"""(["'])(.*)\1,?""")
_MAX_TITLE_LINES = 3


def from_prefixed_lines(lines: list[str], classes: int | None, file: UserFile) -> Numbered | None:
    filled = [line for line in lines if line]
    matches = list(map(_PREFIXED.fullmatch, filled))
    pairs = [(int(match[1]), _unquoted(match[2])) for match in matches if match]
    if 2 * len(pairs) <= len(filled) or not _are_indices(pairs, classes):
        return _from_suffixed(filled)
    title = next(count for count, match in enumerate(matches) if match)
    strays = [line for line, match in zip(filled, matches, strict=True) if not match]
    is_titled = title == len(strays) <= _MAX_TITLE_LINES and (
        len(filled) != classes or pairs[0][0] != title
    )
    if not strays or is_titled:
        return Numbered(pairs)
    if pairs[0][0] > 0 and len(filled) == classes:
        return None  # Such as "none", "1 star", "2 moons".
    raise Error(
        f"Line {lines.index(strays[-1]) + 1:,} of {file.name}, {strays[-1]!r:.60}, has no index, "
        "though most lines do. Give it one, or delete it."
    )


def _are_indices(pairs: list[tuple[int, str]], classes: int | None) -> bool:
    if _are_units([name for _, name in pairs]):
        return False
    first, last = min(pairs)[0], max(pairs)[0]
    spans_the_classes = classes in (last, last + 1)
    is_dense = first == 1 and last <= 1.25 * len(pairs)
    return first == 0 or spans_the_classes or is_dense


def _from_suffixed(lines: list[str]) -> Numbered | None:
    if not lines or not all(line[-1].isdigit() for line in lines):
        return None
    pairs = [(int(m[2]), m[1]) for m in map(_SUFFIXED.fullmatch, lines) if m]
    is_complete = sorted(index for index, _ in pairs) == list(range(len(lines)))
    return Numbered(pairs) if is_complete and not _are_units([n for _, n in pairs]) else None


def _are_units(names: list[str]) -> bool:
    """In "1 star", "2 stars" and in "class 0", "class 1", only the numbers tell them apart."""
    distinct = {name.lower().removesuffix("s") for name in names} - {""}
    return not distinct or 2 * len(distinct) <= len(names)


def _unquoted(name: str) -> str:
    return quoted[2] if (quoted := _QUOTED.fullmatch(name)) else name
