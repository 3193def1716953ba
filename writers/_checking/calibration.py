"""Rules for score calibration."""

import re
from collections import Counter
from collections.abc import Iterator

from writer_utils._errors import plural
from writers._checking.labels import GIVE_LABELS, task_library_lines
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import MEDIAPIPE, NATIVE, TASK_LIBRARY
from writers._checking.subject import Head, Subject
from writers._description import parts

RULES = Rules()

UNIT = "ScoreCalibrationOptions"
_GIVE_FILE = "--calibration FILE"
_NUMBER = re.compile(
    rb"\s*[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|inf|nan)\s*", re.IGNORECASE
)


def calibrations(subject: Subject) -> Iterator[tuple[Head, str, list[bytes]]]:
    """Yields each calibration that is in use, its place and its rows."""
    for head in subject.heads:
        files = parts.files(head.scored.described, parts.CALIBRATION)
        if files and parts.units(head.scored.described, UNIT) and (data := subject.file(files[0])):
            yield head, f"the calibration {files[0]['name']!r:.80}", data.split(b"\n")


def miscounts(subject: Subject, sign: int) -> Faults:
    """The Task Library holds the rows against the labels, and MediaPipe against the classes."""
    for head, place, rows in calibrations(subject):
        labels = subject.file(head.label_files[0]) if head.label_files else None
        named = len(task_library_lines(labels)) if labels else None
        for readers, count in (TASK_LIBRARY, named), (MEDIAPIPE, head.classes or named):
            runtimes = tuple(runtime for runtime in readers if runtime in head.calibrating)
            if count is not None and sign * (len(rows) - count) > 0:
                cause = f"It has {plural(len(rows), 'row')} for {plural(count, 'class')}."
                if not rows[-1] and len(rows) == count + 1:
                    yield Fault(
                        place, f"{cause} Its final line break counts.", subject.edit(), runtimes
                    )
                else:
                    yield Fault(place, cause, subject.write(_GIVE_FILE), runtimes)


@RULES(
    error=NATIVE, says=["missing required associated parameters file"], fix="`write --calibration`"
)
def calibration_no_file(subject: Subject) -> Faults:
    """A calibration has its file, packed and not empty."""
    for head in subject.heads:
        edge = head.scored
        files = parts.files(edge.described, parts.CALIBRATION)
        if parts.units(edge.described, UNIT) and not (files and subject.file(files[0])):
            yield Fault(
                edge.place,
                "Its calibration has no file.",
                subject.write(_GIVE_FILE),
                head.calibrating,
            )


@RULES(warning=NATIVE)
def calibration_no_options(subject: Subject) -> Faults:
    """A calibration file comes with ScoreCalibrationOptions."""
    for edge in (head.scored for head in subject.heads):
        if parts.files(edge.described, parts.CALIBRATION) and not parts.units(edge.described, UNIT):
            cause = "Its calibration file is unused without ScoreCalibrationOptions."
            yield Fault(edge.place, cause, subject.write("--score-transform TRANSFORM"))


@RULES(
    error=NATIVE,
    says=[
        "Expected 3 or 4 parameters per line",
        "Could not parse score calibration parameter",
        "scale parameter of the sigmoids must be positive",
    ],
    fix="`write --calibration`",
)
def calibration_malformed(subject: Subject) -> Faults:
    """A row is empty, or holds 3 or 4 numbers of which the first is not negative."""
    for head, place, rows in calibrations(subject):
        for number, row in enumerate(rows, 1):
            cells = row.split(b",")
            are_numbers = len(cells) in (3, 4) and all(map(_NUMBER.fullmatch, cells))
            if row and (not are_numbers or float(cells[0]) < 0):
                cause = f"Line {number:,} is {row.decode(errors='replace')!r:.80}."
                yield Fault(place, cause, subject.write(_GIVE_FILE), head.calibrating)
                break


@RULES(error=NATIVE)
def calibration_too_few(subject: Subject) -> Faults:
    """There is a row for each class."""
    return miscounts(subject, -1)


@RULES(
    error=NATIVE,
    says=["Mismatch between number of sigmoids", "and score calibration parameters"],
    fix="`write --calibration`",
)
def calibration_too_many(subject: Subject) -> Faults:
    """There is a class for each row, and no line break follows the last."""
    return miscounts(subject, 1)


@RULES(error=TASK_LIBRARY)
def calibration_no_labels(subject: Subject) -> Faults:
    """A calibrated output has labels."""
    for head, place, _ in calibrations(subject):
        if not head.label_files and TASK_LIBRARY[0] in head.calibrating:
            yield Fault(
                place,
                "Its rows are matched to labels, and there are none.",
                subject.write(GIVE_LABELS),
            )


@RULES(warning=TASK_LIBRARY)
def calibration_duplicate_labels(subject: Subject) -> Faults:
    """Classes with one name have one calibration."""
    for head, place, rows in calibrations(subject):
        labels = (
            task_library_lines(subject.file(head.label_files[0]) or b"") if head.label_files else []
        )
        names = Counter(label for label, row in set(zip(labels, rows, strict=False)) if row)
        if repeated := sorted(label for label, count in names.items() if count > 1):
            cause = (
                f"All classes named {repeated[0].decode(errors='replace')!r:.80} get the "
                "last one's row."
            )
            yield Fault(place, cause, subject.edit("give each class its own name"))
