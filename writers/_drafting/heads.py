"""The steps for outputs that have classes: labels, calibration and threshold."""

from collections.abc import Callable, Iterator, Sequence

from writer_utils._errors import Error, plural
from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import listed
from writers._description import parts
from writers._description.activations import last_activation
from writers._description.tensor_names import position_of
from writers._drafting.draft import Draft
from writers._drafting.settings import Settings
from writers._drafting.values import HeadFile
from writers._text.calibration import fit_calibration, read_calibration
from writers._text.label_formats import read_labels
from writers._text.labels import count_mismatch
from writers._text.lines import UserFile, joined
from writers.metadata_info._files import CALIBRATION_DESCRIPTION, LABELS_DESCRIPTION

LABEL_OPTIONS = frozenset({"labels", "locale_labels", "background"})
OPTIONS = LABEL_OPTIONS | {"calibration", "score_transform", "default_score", "score_threshold"}

_FIXES = {"add": "pass --background add", "drop": "pass --background drop"}


def describe_heads(draft: Draft) -> None:
    """Describes a model whose every output is a score for each of its own classes."""
    positions, activation = range(len(draft.outputs)), draft.settings.activation
    if activation not in (None, "none", *(last_activation(draft.graph, p) for p in positions)):
        raise Error(f"Runtimes apply no {activation} to scores. Add --adapt to build one in.")
    describe_labels(draft, positions)
    describe_scores(draft, positions)


def describe_labels(
    draft: Draft,
    positions: Sequence[int],
    kind: str = parts.AXIS_LABELS,
    adjust: Callable[[list[str]], list[str]] = list,
) -> None:
    """`adjust` lets a task make a last change to each list of names."""
    settings = draft.settings
    if settings.background and not (settings.labels or settings.locale_labels):
        raise Error("--background changes the labels that are given with it. Add --labels.")

    def read(file: UserFile, position: int) -> list[str]:
        classes = draft.shapes.class_count(draft.graph, position)
        return adjust(given_labels(settings, file, classes, kind))

    for position, given in _bound(draft, settings.labels + settings.locale_labels, positions, read):
        names = read(given.file, position)
        owner = f"the output {draft.graph.outputs[position]} of {draft.model.noun}"
        classes = draft.shapes.class_count(draft.graph, position)
        if mismatch := count_mismatch(given.file, names, classes, owner, **_FIXES):
            changed = f"With --background {settings.background}: " if settings.background else ""
            draft.problems.append(changed + mismatch)
        else:
            file = given._replace(file=given.file._replace(data=joined(names)))
            _set_labels(draft, draft.outputs[position], file, kind)


def given_labels(settings: Settings, file: UserFile, classes: int | None, kind: str) -> list[str]:
    """Reads a file, and adds or drops the background class as the settings say."""
    change = {"add": 1, "drop": -1}.get(settings.background or "", 0)
    names = read_labels(
        file, classes and classes - change, may_have_background=kind == parts.AXIS_LABELS
    )
    return ["background", *names] if change > 0 else names[-change:]


def describe_scores(draft: Draft, positions: Sequence[int]) -> None:
    settings = draft.settings

    def read(file: UserFile, position: int) -> list[str]:
        classes = draft.shapes.class_count(draft.graph, position)
        return fit_calibration(read_calibration(file), classes)

    for position, given in _bound(draft, settings.calibration, positions, read):
        files = _without(
            draft.outputs[position], parts.files(draft.outputs[position], parts.CALIBRATION)
        )
        name = draft.pack(given.file, "calibration.csv")
        files.append(
            {"name": name, "description": CALIBRATION_DESCRIPTION, "type": parts.CALIBRATION}
        )

    entries = [draft.outputs[position] for position in positions]
    calibrated = [entry for entry in entries if parts.files(entry, parts.CALIBRATION)]
    changes: Json = {}
    if settings.score_transform:
        changes["score_transformation"] = settings.score_transform.upper().replace("-", "_")
    if settings.default_score is not None:
        changes["default_score"] = settings.default_score
    if changes and not calibrated:
        raise Error(
            "--score-transform and --default-score belong to a calibration. Add --calibration."
        )
    for entry in calibrated if changes or settings.calibration else ():
        earlier = next(iter(parts.units(entry, "ScoreCalibrationOptions")), {})
        parts.set_unit(entry, "ScoreCalibrationOptions", earlier | changes)
    for entry in entries if settings.score_threshold is not None else ():
        threshold = {"global_score_threshold": settings.score_threshold}
        parts.set_unit(entry, "ScoreThresholdingOptions", threshold)


def _bound(
    draft: Draft,
    files: Sequence[HeadFile],
    positions: Sequence[int],
    read: Callable[[UserFile, int], list[str]],
) -> Iterator[tuple[int, HeadFile]]:
    """Yields each file with the position of its output, which is never a guess."""
    outputs = draft.graph.outputs
    taken: dict[tuple[int, str | None], HeadFile] = {}
    for given in files:
        if given.head is not None:
            found = [p for p in positions if p == position_of(given.head, outputs, "output")]
        elif len(positions) == 1:
            found = list(positions)
        else:
            counts = {p: draft.shapes.class_count(draft.graph, p) for p in positions}
            found = [p for p, count in counts.items() if len(read(given.file, p)) == count]
        if len(found) != 1:
            raise Error(
                f"{given.file.name} suits {plural(len(found), 'output')} of {draft.model.noun}, "
                f"whose classes are in {listed('output', [outputs[p] for p in positions])}. Say "
                "which is meant as HEAD=FILE, where HEAD is one of those names."
            )
        if (first := taken.setdefault((found[0], given.locale), given)) is not given:
            raise Error(
                f"{first.file.name} and {given.file.name} are both for the output "
                f"{outputs[found[0]]}. Give one, and other languages with --locale-labels."
            )
        yield found[0], given


def _set_labels(draft: Draft, entry: Json, given: HeadFile, kind: str) -> None:
    """The first label file names the classes. The others are display names, by locale."""
    labels = parts.files(entry, *parts.LABELS)
    same = [f for f in labels if f.get("locale") == given.locale] if given.locale else labels[:1]
    place = labels.index(same[0]) if same else len(labels)
    locale = given.locale or (same[0].get("locale") if same else None)
    _without(entry, same[:1])
    name = draft.pack(given.file, f"labels_{locale}.txt" if given.locale else "labels.txt", ".txt")
    new = {"name": name, "description": LABELS_DESCRIPTION, "type": kind, "locale": locale}
    labels[place : place + 1] = [new]
    # The Task Library's text classifier takes the first file for labels, whatever its type.
    entry["associated_files"] = labels + _without(entry, labels)


def _without(entry: Json, dropped: list[Json]) -> list[Json]:
    """Removes files from an entry, and returns its list of the rest."""
    kept = [file for file in entry.get("associated_files", []) if file not in dropped]
    entry["associated_files"] = kept
    return kept
