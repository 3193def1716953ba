"""Score calibration: a row of scale, slope, offset and an optional minimum score per class."""

import re

from writer_utils._errors import Error
from writers._text.lines import UserFile, without_final_blanks
from writers._text.tables import read_number_rows

_COLUMNS = ("scale", "slope", "offset", "min")
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_MAX_FLOAT32 = 3.4e38


def read_calibration(file: UserFile) -> list[str]:
    """Returns each row as runtimes spell it, and "" for a class that gets the default score."""
    rows = read_number_rows(file)
    header = next((n for n, row in enumerate(rows) if _is_header(row)), -1)
    order = _column_order(rows[header]) if header >= 0 else None
    return [
        _row([row[i] for i in order if i < len(row)] if order else row, number, file)
        for number, row in enumerate(rows[header + 1 :], header + 2)
    ]


def fit_calibration(rows: list[str], classes: int | None) -> list[str]:
    """Settles whether blank rows are classes. Runtimes count even a final line break as one."""
    filled = [row for row in rows if row]
    if len(filled) == classes:
        return filled
    trimmed = without_final_blanks(rows)
    if classes is not None and len(trimmed) <= classes <= len(rows):
        return trimmed + [""] * (classes - len(trimmed))
    return trimmed


def _is_header(row: list[str]) -> bool:
    return set(_COLUMNS[:3]) <= {cell.lower() for cell in row}


def _column_order(header: list[str]) -> list[int]:
    names = [cell.lower() for cell in header]
    return [i for column in _COLUMNS for i, name in enumerate(names) if name.startswith(column)]


def _row(cells: list[str], number: int, file: UserFile) -> str:
    values = [cell.replace(",", ".") for cell in without_final_blanks(cells)]
    are_numbers = all(_NUMBER.fullmatch(v) and abs(float(v)) < _MAX_FLOAT32 for v in values)
    if len(values) not in (0, 3, 4) or not are_numbers:
        raise Error(
            f"Line {number:,} of {file.name} holds {cells!r:.80}. Write 3 or 4 numbers on each "
            "line (scale, slope, offset, minimum score), or leave it blank."
        )
    if values and float(values[0]) < 0:
        raise Error(
            f"Line {number:,} of {file.name} has the scale {values[0]}, and runtimes reject a "
            "negative one. Check the order: scale, slope, offset."
        )
    return ",".join(values)
