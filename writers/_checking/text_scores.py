"""Rules for both text classifiers, whose scores the Task Library reads in a way of its own."""

from writers._checking import calibration, common, labels, metadata, tokenizers, vectors
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import (
    ANDROID_STUDIO,
    MEDIAPIPE,
    NATIVE,
    TASK_LIBRARY,
)
from writers._checking.subject import Subject

RULES = Rules(common.RULES, tokenizers.RULES, vectors.SCORES)
RULES.weigh("output-entries", error=MEDIAPIPE + ANDROID_STUDIO, warning=TASK_LIBRARY)
RULES.weigh("output-unnamed", error=NATIVE)
RULES(error=TASK_LIBRARY)(metadata.file_unnamed)
RULES.weigh("labels-not-packed", error=MEDIAPIPE + ANDROID_STUDIO, warning=TASK_LIBRARY)
for _rule in calibration.RULES:
    RULES.weigh(
        _rule.code, **{k: tuple(r for r in v if r in MEDIAPIPE) for k, v in _rule.effects.items()}
    )
RULES.weigh("labels-blank", warning=TASK_LIBRARY + ANDROID_STUDIO, note=MEDIAPIPE)
for _code in "labels-by-locale", "output-type", "outputs-mixed":
    RULES.weigh(_code, error=MEDIAPIPE)
RULES(warning=TASK_LIBRARY)(vectors.threshold_ignored)

_SPLITS = labels.SPLITS | {TASK_LIBRARY: lambda data: [line for line in data.split(b"\n") if line]}


@RULES(error=NATIVE)
def labels_too_few(subject: Subject) -> Faults:
    """There is a label for each class."""
    return labels.miscounts(subject, -1, _SPLITS)


@RULES(error=MEDIAPIPE, warning=TASK_LIBRARY)
def labels_too_many(subject: Subject) -> Faults:
    """There is a class for each label, and no blank lines follow the last."""
    return labels.miscounts(subject, 1, _SPLITS)


@RULES(warning=TASK_LIBRARY)
def labels_not_first(subject: Subject) -> Faults:
    """Labels are the first file of their output."""
    for head, place, _ in labels.label_files(subject):
        if head.labelled.described["associated_files"][0] is not head.label_files[0]:
            cause = "Another file comes first, so results have only indices."
            yield Fault(place, cause, subject.write(labels.GIVE_LABELS))


@RULES(warning=TASK_LIBRARY)
def calibration_ignored(subject: Subject) -> Faults:
    """The runtime applies the calibration."""
    for _, place, _ in calibration.calibrations(subject):
        yield Fault(
            place, "It is not applied to text.", "Calibrate in your own code, or use MediaPipe."
        )
