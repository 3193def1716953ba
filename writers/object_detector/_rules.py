"""What runtimes need of a detector."""

from writers._checking import calibration, common, images, labels, vectors
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import MEDIAPIPE, MEDIAPIPE_1, NATIVE, TASK_LIBRARY
from writers._checking.subject import Edge, Head, Subject
from writers._description import parts
from writers._text.labels import is_background
from writers.object_detector import _ssd_rules
from writers.object_detector._heads import has_ssd_head, yolo_head
from writers.object_detector._roles import (
    CATEGORY,
    COUNT,
    LOCATION,
    POST_PROCESS,
    ROLES,
    SCORE,
    output_roles,
    post_process,
)
from writers.object_detector._shapes import SHAPES

RULES = Rules(common.RULES, images.RULES, labels.RULES, calibration.RULES, _ssd_rules.RULES)
RULES.weigh("labels-too-few", error=TASK_LIBRARY, warning=MEDIAPIPE)
RULES.weigh("calibration-too-many", error=TASK_LIBRARY, note=MEDIAPIPE)
RULES(warning=MEDIAPIPE)(vectors.threshold_ignored)

_RANKS = {LOCATION: 3, CATEGORY: 2, SCORE: 2, COUNT: 1}


def as_read(subject: Subject) -> dict[str, Edge]:
    return subject.outputs_as(ROLES) if len(subject.outputs) == 4 else _ssd_rules.as_read(subject)


def heads(subject: Subject) -> list[Head]:
    edges, graph = as_read(subject), subject.graph
    if CATEGORY not in edges:
        return [Head(edge, edge, edge.dims[2]) for role, edge in edges.items() if role == SCORE]
    # Without the operator, the graph tells at best the highest class that it can give.
    highest = max(graph.constant(graph.origin(edges[CATEGORY].position)) or [-1])
    classes = SHAPES.class_count(graph, 0) or (int(highest) + 1 if 0 <= highest < 1e9 else None)
    calibrating = NATIVE if edges[SCORE].position == 2 else MEDIAPIPE
    return [Head(edges[CATEGORY], edges[SCORE], classes, parts.VALUE_LABELS, calibrating)]


@RULES(warning=NATIVE)
def labels_too_many(subject: Subject) -> Faults:
    """There is a class for each label, and none for the background."""
    if post_process(subject.graph) or has_ssd_head(subject.graph):
        yield from labels.miscounts(subject, 1)
        return
    for _, place, data in labels.label_files(subject):
        if is_background(first := data.splitlines()[0].decode(errors="replace")):
            cause = (
                f"It starts with {first!r}. If the model's classes leave that out, all are shifted."
            )
            yield Fault(place, cause, subject.write(f"{labels.GIVE_LABELS} --background drop"))


@RULES(
    error=NATIVE,
    says=["Mobile SSD models are expected to have exactly 4 outputs"],
    fix="`write --adapt`",
)
def detector_outputs(subject: Subject) -> Faults:
    """There are four outputs, or for MediaPipe the two of an SSD head."""
    graph = subject.graph
    cause = f"The model has {graph}; runtimes need boxes, classes, scores and a count."
    if has_ssd_head(graph):
        yield Fault("the outputs", cause, subject.adapt(), TASK_LIBRARY)
    elif len(subject.outputs) != 4:
        is_yolo = yolo_head(graph) and len(subject.outputs) == 1
        yield Fault(
            "the outputs",
            cause,
            subject.adapt() if is_yolo else "No metadata can help. Export it so.",
        )


@RULES(error=NATIVE)
def detector_unnamed(subject: Subject) -> Faults:
    """Each output has an entry with a name."""
    if as_read(subject) and not all("name" in edge.described for edge in subject.outputs):
        yield Fault("the outputs", "They are not all named in the metadata.", subject.write())


@RULES(
    error=NATIVE,
    says=["is expected to have 1 dimensions", "num_boxes_tensor->shape().dims.size()"],
    fix="`write`, or `write --adapt`",
)
def detector_tensors(subject: Subject) -> Faults:
    """Boxes are `[1,N,4]`, classes and scores `[1,N]` and the count `[1]`, all float32."""
    traced = output_roles(subject.graph) if len(subject.outputs) == 4 else None
    for role, edge in as_read(subject).items() if len(subject.outputs) == 4 else ():
        actual = traced[edge.position] if traced else role
        # The post-process operator gives its outputs their shapes as the model is loaded.
        is_unsized = not edge.dims and post_process(subject.graph)
        rank = _RANKS.get(actual or role) if is_unsized else len(edge.dims)
        if rank != _RANKS[role] or edge.tensor.type_name != "FLOAT32":
            cause = f"It is read as the {role}, which must be float32 of rank {_RANKS[role]}."
            is_mixed_up = actual != role or sorted(len(e.dims) for e in subject.outputs) == [
                1,
                2,
                2,
                3,
            ]
            fix = (
                subject.write()
                if is_mixed_up and edge.tensor.type_name == "FLOAT32"
                else subject.adapt()
            )
            yield Fault(edge.place, cause, fix)


@RULES(warning=NATIVE)
def detector_swapped(subject: Subject) -> Faults:
    """Classes and scores are where runtimes look for them."""
    edges, traced = as_read(subject), output_roles(subject.graph)
    if CATEGORY in edges:
        edge = edges[CATEGORY]
        if SCORE in (edge.described.get("name"), traced and traced[edge.position]):
            yield Fault(
                edge.place, "It holds the scores, but is read as the classes.", subject.write()
            )


@RULES(
    error=NATIVE,
    says=[
        "Expected BoundingBoxProperties for tensor",
        "Mobile SSD only supports CoordinateType RATIO",
    ],
    fix="`write` again",
)
def box_properties(subject: Subject) -> Faults:
    """Boxes are described as BOUNDARIES in RATIO, with four indices or none."""
    if edge := as_read(subject).get(LOCATION):
        box = parts.content(edge.described, "BoundingBoxProperties")
        index = (box or {}).get("index", range(4))
        if (
            not box
            or box.get("type") != "BOUNDARIES"
            or "coordinate_type" in box
            or sorted(index) != [0, 1, 2, 3]
        ):
            cause = (
                f"It is read as the boxes, and its BoundingBoxProperties are {box or 'missing'}."
            )
            is_told = not box or subject.graph.ends_in(edge.position, POST_PROCESS)
            change = "describe them so if they are, or else export them so"
            yield Fault(edge.place, cause, subject.write() if is_told else subject.edit(change))


@RULES(warning=NATIVE)
def box_order(subject: Subject) -> Faults:
    """The post-process operator's boxes are described with the index 1, 0, 3, 2."""
    edge = as_read(subject).get(LOCATION)
    if edge and (box := parts.content(edge.described, "BoundingBoxProperties")):
        index = box.get("index", [0, 1, 2, 3])
        if index != [1, 0, 3, 2] and subject.graph.ends_in(edge.position, POST_PROCESS):
            yield Fault(
                edge.place, f"Its index is {index}, which transposes the boxes.", subject.write()
            )


@RULES(warning=NATIVE)
def calibration_ignored(subject: Subject) -> Faults:
    """The runtime applies the calibration."""
    for head, place, _ in calibration.calibrations(subject):
        if has_ssd_head(subject.graph):
            yield Fault(
                place,
                "It is not applied to an SSD head.",
                subject.adapt("--for task-library"),
                MEDIAPIPE,
            )
        elif head.scored.position != 2:
            cause = (
                f"It is read only from output 2, and the scores are output {head.scored.position}."
            )
            yield Fault(place, cause, subject.adapt(), TASK_LIBRARY)


@RULES(warning=MEDIAPIPE_1, says=["Expected positive indices"], fix="Export with `use_regular_nms`")
def calibration_unfilled_boxes(subject: Subject) -> Faults:
    """A calibrated detector fills all its boxes, as regular non-maximum suppression does."""
    operator = post_process(subject.graph)
    options = operator.custom_options() if operator else {}
    if options.get("nms_score_threshold", 0) > 1e-6 and not options.get("use_regular_nms"):
        for _, place, _ in calibration.calibrations(subject):
            cause = "It is applied to unfilled boxes too, whose stray values can fail an image."
            yield Fault(place, cause, "Export it with use_regular_nms, or leave it uncalibrated.")
