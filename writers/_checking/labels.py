"""Rules for label files, which each runtime splits into lines in its own way."""

from collections.abc import Callable, Iterator

from writer_utils._errors import plural
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import (
    ANDROID_STUDIO,
    MEDIAPIPE,
    MEDIAPIPE_0,
    MEDIAPIPE_1,
    NATIVE,
    TASK_LIBRARY,
)
from writers._checking.subject import Head, Subject
from writers._description import parts
from writers._text.labels import is_background

RULES = Rules()

Split = Callable[[bytes], list[bytes]]
GIVE_LABELS = "--labels FILE"


def task_library_lines(data: bytes) -> list[bytes]:
    return data.removesuffix(b"\n").split(b"\n")


def mediapipe_lines(data: bytes) -> list[bytes]:
    lines = data.splitlines()
    return lines if lines[-1:] != [b""] else lines[:-1]


SPLITS: dict[tuple[str, ...], Split] = {
    TASK_LIBRARY: task_library_lines,
    MEDIAPIPE: mediapipe_lines,
}


def label_files(subject: Subject) -> Iterator[tuple[Head, str, bytes]]:
    """Yields the file that names each head's classes, and its place."""
    for head in subject.heads:
        if head.label_files and (data := subject.file(head.label_files[0])):
            yield head, f"the labels {head.label_files[0]['name']!r:.80}", data


def miscounts(subject: Subject, sign: int, splits: dict[tuple[str, ...], Split] = SPLITS) -> Faults:
    """Yields the label files with too many lines, or for a `sign` of -1 too few."""
    for head, place, data in label_files(subject):
        for runtimes, split in splits.items():
            lines = split(data)
            if head.classes is not None and sign * (len(lines) - head.classes) > 0:
                cause = (
                    f"It is read as {plural(len(lines), 'label')}, for "
                    f"{plural(head.classes, 'class')}."
                )
                is_shifted = len(lines) == head.classes + 1 and is_background(
                    lines[0].decode(errors="replace")
                )
                fix = subject.write(
                    f"{GIVE_LABELS} --background drop" if is_shifted else GIVE_LABELS
                )
                yield Fault(place, cause, fix, runtimes)


@RULES(error=NATIVE + ANDROID_STUDIO, says=["No associated file with name"], fix="`write --labels`")
def labels_not_packed(subject: Subject) -> Faults:
    """The label files that runtimes read are packed, under their full names."""
    for head in subject.heads:
        english = [file for file in head.label_files if file.get("locale") == "en"]
        for file in head.label_files[:1] + english[:1]:
            if subject.file(file) is None:
                cause = f"Its labels {file.get('name', '')!r:.80} are named but not packed."
                yield Fault(head.labelled.place, cause, subject.write(GIVE_LABELS))


@RULES(error=NATIVE, says=["Expected non-empty labels file"], fix="`write --labels`")
def labels_empty(subject: Subject) -> Faults:
    """A label file is not empty."""
    for head in subject.heads:
        if head.label_files and subject.file(head.label_files[0]) == b"":
            yield Fault(head.labelled.place, "Its label file is empty.", subject.write(GIVE_LABELS))


@RULES(
    error=NATIVE,
    says=["according to the label map", "Label map does not contain enough elements"],
    fix="`write --labels`",
)
def labels_too_few(subject: Subject) -> Faults:
    """There is a label for each class."""
    return miscounts(subject, -1)


@RULES(error=NATIVE, says=["num_classes == GetLabelMap(cc).size()"], fix="`write --labels`")
def labels_too_many(subject: Subject) -> Faults:
    """There is a class for each label, and no blank lines follow the last."""
    return miscounts(subject, 1)


@RULES(error=NATIVE, says=["Mismatch between number of labels"], fix="`write --locale-labels`")
def labels_by_locale(subject: Subject) -> Faults:
    """Each locale has as many names as there are labels."""
    for head, _, first in label_files(subject):
        for file in head.label_files[1:]:
            for runtimes, split in (
                SPLITS.items() if file.get("locale") and subject.file(file) else ()
            ):
                counts = len(split(subject.file(file) or b"")), len(split(first))
                if counts[0] != counts[1]:
                    cause = "They hold {} names for {} labels, and fail when asked for.".format(
                        *counts
                    )
                    fix = subject.write("--locale-labels LOCALE=FILE")
                    yield Fault(f"the labels for {file['locale']!r:.40}", cause, fix, runtimes)


@RULES(warning=TASK_LIBRARY)
def labels_crlf(subject: Subject) -> Faults:
    """Lines end without a carriage return."""
    for _, place, data in label_files(subject):
        if b"\r" in data:
            yield Fault(place, "Its carriage returns become part of the names.", subject.edit())


@RULES(warning=NATIVE + ANDROID_STUDIO)
def labels_stray_characters(subject: Subject) -> Faults:
    """A name has no byte order mark or space around it."""
    for _, place, data in label_files(subject):
        for line in data.splitlines():
            if line != line.strip().removeprefix(b"\xef\xbb\xbf"):
                cause = f"A class is named {line.decode(errors='replace')!r:.80}, exactly so."
                yield Fault(place, cause, subject.edit())
                break


@RULES(
    error=TASK_LIBRARY + MEDIAPIPE_1,
    warning=MEDIAPIPE_0 + ANDROID_STUDIO,
    says=["'utf-8' codec can't decode byte"],
    fix="`write --labels`",
)
def labels_encoding(subject: Subject) -> Faults:
    """Labels are UTF-8."""
    for _, place, data in label_files(subject):
        if data.decode(errors="replace").encode() != data:
            yield Fault(place, "It is not UTF-8.", subject.edit("save that file as UTF-8"))


@RULES(warning=ANDROID_STUDIO, note=NATIVE)
def labels_blank(subject: Subject) -> Faults:
    """No class has a blank name."""
    for _, place, data in label_files(subject):
        if b"" in (lines := data.rstrip().splitlines()):
            cause = (
                f"Line {lines.index(b'') + 1:,} is blank; a reader that skips it shifts the rest."
            )
            yield Fault(place, cause, subject.edit())


@RULES(warning=NATIVE)
def labels_misplaced(subject: Subject) -> Faults:
    """Labels are on the output, and of the file type, that runtimes look for."""
    used = {id(file) for head in subject.heads for file in head.label_files}
    labels = (
        file for edge in subject.outputs for file in parts.files(edge.described, *parts.LABELS)
    )
    unused = [file for file in labels if id(file) not in used][:1]
    for head in (head for head in subject.heads if not head.label_files):
        own = head.labelled.described.get("associated_files", [])
        if strays := [file for file in own if file.get("type") != parts.CALIBRATION] + unused:
            cause = (
                f"It has no {head.kind}, so {strays[0].get('name', '')!r:.80} is not "
                "used for names."
            )
            yield Fault(head.labelled.place, cause, subject.write(GIVE_LABELS))


@RULES(note=NATIVE)
def labels_absent(subject: Subject) -> Faults:
    """Classes have names."""
    for head in subject.heads:
        if not head.labelled.described.get("associated_files"):
            yield Fault(
                head.labelled.place,
                "It has no labels, so results have only indices.",
                subject.write(GIVE_LABELS),
            )
