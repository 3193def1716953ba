"""Adapters for a detector."""

import math

from writers._adapting.images import adapt_image
from writers._adapting.job import Job
from writers._adapting.vectors import give_floats
from writers._checking.runtimes import TASK_LIBRARY
from writers._description import parts
from writers._text.labels import is_background
from writers.object_detector import _decoding as decoding
from writers.object_detector._anchors import flattened
from writers.object_detector._heads import has_ssd_head, yolo_head
from writers.object_detector._known import known_roles, known_ssd_head
from writers.object_detector._roles import COUNT, ROLES, SCORE
from writers.object_detector._suppression import log_sizes, suppress
from writers.object_detector._yolo import adapt_yolo


def adapt(job: Job) -> None:
    adapt_image(job)
    if head := yolo_head(job.graph):
        adapt_yolo(job, head)
    elif not has_ssd_head(job.graph):
        _adapt_four_outputs(job)
    elif job.serves(TASK_LIBRARY) or job.settings.activation == "softmax":
        _decode_ssd_head(job)


def _adapt_four_outputs(job: Job) -> None:
    edit, roles = job.edit, known_roles(job.graph, job.settings, job.earlier)
    for position, role in enumerate(roles):
        give_floats(job, position)
        tensor = edit.outputs[position].tensor
        if role == COUNT and len(tensor.shape) > 1:
            edit.follow(position, edit.reshape(tensor, [math.prod(tensor.shape)]))
            job.added.append("the count reshaped to [1]")
    entries = parts.entries(job.earlier, "output")
    is_calibrated = job.settings.calibration or any(
        parts.files(e, parts.CALIBRATION) for e in entries
    )
    if is_calibrated and roles.index(SCORE) != 2 and job.serves(TASK_LIBRARY):
        job.forget_outputs()
        edit.outputs = [edit.outputs[roles.index(role)] for role in ROLES]
        job.added.append("outputs put in the order in which the Task Library calibrates")


def _decode_ssd_head(job: Job) -> None:
    edit, graph, settings = job.edit, job.graph, job.settings
    head = known_ssd_head(graph, settings, job.earlier)
    found = decoding.wanted_decoding(graph, head, settings, job.earlier)
    options = found["tensors_decoding_options"]
    job.forget_outputs()
    parts.set_custom(job.earlier, decoding.CUSTOM_NAME, None)

    boxes, scores = (edit.to_float(edit.outputs[p].tensor) for p in (head.location, head.score))
    scales = edit.constant([options.get(key) or 1 for key in decoding.SCALES], name="scales")
    boxes = edit.apply("DIV", edit.columns(boxes, range(4)) if head.coords > 4 else boxes, scales)
    if not options.get("apply_exponential_on_box_size"):
        boxes = edit.concatenate(
            edit.columns(boxes, [0, 1]), log_sizes(edit, edit.columns(boxes, [2, 3]))
        )
    activation = settings.activation or ("sigmoid" if options.get("sigmoid_score") else "none")
    labels = job.labels(head.classes)
    has_background = labels and head.classes > 1 and is_background(labels[0])
    anchors = flattened(decoding.anchors_of(found)[: head.boxes])
    suppress(
        job, boxes, edit.activate(scores, activation), anchors, head.classes - bool(has_background)
    )
    if has_background:
        job.added.append("the background class left out")
    job.added.append("SSD boxes decoded" + (", without their keypoints" if head.coords > 4 else ""))
