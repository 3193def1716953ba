"""What runtimes need of a segmenter."""

from writer_utils._errors import Error
from writers._checking import common, images, labels, vectors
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
from writers.image_segmenter._activation import ACTIVATIONS, stored_activation
from writers.image_segmenter._shapes import SHAPES, holds_class_ids, is_channels_first

RULES = Rules(common.RULES, images.RULES, labels.RULES)
RULES.weigh(
    "labels-not-packed", error=TASK_LIBRARY + MEDIAPIPE_0 + ANDROID_STUDIO, warning=MEDIAPIPE_1
)
RULES.weigh("output-entries", error=TASK_LIBRARY + ANDROID_STUDIO, warning=MEDIAPIPE)
RULES.weigh("labels-too-few", warning=NATIVE)
RULES.weigh("labels-too-many", warning=NATIVE)
RULES(warning=NATIVE)(vectors.output_not_quantized)

_MOST_CLASSES = 256


def heads(subject: Subject) -> list[Head]:
    return [Head(edge, edge, SHAPES.class_count(subject.graph, 0)) for edge in subject.outputs[:1]]


@RULES(error=TASK_LIBRARY, warning=MEDIAPIPE)
def masks_count(subject: Subject) -> Faults:
    """There is one output."""
    if (count := len(subject.outputs)) > 1:
        cause = f"There are {count}, and MediaPipe takes the second for the masks."
        yield Fault("the outputs", cause, "No metadata can help. Export it with only the masks.")


@RULES(
    error=TASK_LIBRARY,
    warning=MEDIAPIPE,
    says=["Type mismatch for output tensor"],
    fix="`write --adapt`",
)
def masks_are_ids(subject: Subject) -> Faults:
    """The output holds a score for each class, and not each pixel's class."""
    if holds_class_ids(subject.graph):
        cause = "It holds class ids, which are read as scores."
        yield Fault(
            subject.outputs[0].place,
            cause,
            subject.adapt("" if subject.heads[0].label_files else labels.GIVE_LABELS),
        )


@RULES(error=TASK_LIBRARY)
def masks_type(subject: Subject) -> Faults:
    """Masks are float32 or uint8."""
    edge = subject.outputs[0]
    if edge.tensor.type_name not in ("FLOAT32", "UINT8") and not holds_class_ids(subject.graph):
        yield Fault(edge.place, "The runtime reads only float32 and uint8.", subject.adapt())


@RULES(error=TASK_LIBRARY, warning=MEDIAPIPE)
def masks_rank(subject: Subject) -> Faults:
    """Masks are `[1,H,W,classes]`."""
    edge = subject.outputs[0]
    if len(edge.dims) != 4 and not holds_class_ids(subject.graph):
        fix = (
            subject.adapt() if SHAPES.fit(subject.graph) else "No metadata can help. Export it so."
        )
        yield Fault(edge.place, "It is not [1,H,W,classes].", fix)


@RULES(warning=NATIVE)
def masks_channels_first(subject: Subject) -> Faults:
    """The classes come last."""
    edge = subject.outputs[0]
    if is_channels_first(subject.graph, edge.tensor):
        yield Fault(
            edge.place, "Its classes come first, so its width is read as classes.", subject.adapt()
        )


@RULES(warning=TASK_LIBRARY)
def masks_one_channel(subject: Subject) -> Faults:
    """There is a channel for the background too."""
    if subject.heads[0].classes == 1:
        yield Fault(
            subject.outputs[0].place,
            "It has one channel, so every pixel is class 0.",
            subject.adapt("--for task-library"),
        )


@RULES(error=TASK_LIBRARY, warning=MEDIAPIPE)
def masks_too_many(subject: Subject) -> Faults:
    """There are at most 256 classes."""
    edge = subject.outputs[0]
    if len(edge.dims) == 4 and edge.dims[3] > _MOST_CLASSES:
        cause = f"It is read as {edge.dims[3]:,} classes, and a mask holds one byte for each pixel."
        is_misread = (subject.heads[0].classes or 0) <= _MOST_CLASSES
        yield Fault(edge.place, cause, subject.adapt() if is_misread else "No metadata can help.")


@RULES(note=TASK_LIBRARY)
def masks_are_logits(subject: Subject) -> Faults:
    """Scores are not negative."""
    if subject.graph.ends_in(0, "CONV_2D", "TRANSPOSE_CONV", "LOG_SOFTMAX"):
        cause = "It holds logits, and a pixel whose logits are all negative becomes class 0."
        yield Fault(subject.outputs[0].place, cause, subject.adapt("--activation softmax"))


@RULES(
    error=MEDIAPIPE, says=["ConfigureTensorsToSegmentationCalculator"], fix="`write --activation`"
)
def segmenter_activation(subject: Subject) -> Faults:
    """The activation is none, sigmoid or softmax."""
    try:
        activation = stored_activation(subject.metadata)
    except Error:
        activation = "unreadable"
    if activation not in ACTIVATIONS:
        yield Fault(
            "the metadata", f"Its activation is {activation}.", subject.write("--activation none")
        )


@RULES(error=MEDIAPIPE_0)
def segmenter_undescribed(subject: Subject) -> Faults:
    """The metadata describes the output."""
    if "output_tensor_metadata" not in parts.subgraph(subject.metadata):
        yield Fault(
            "the outputs", "They have no metadata, which crashes the runtime.", subject.write()
        )
