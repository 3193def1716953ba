"""Ending a graph in the four outputs of a standard detector."""

from collections.abc import Sequence

from writer_utils._editing.edit import Port, Tensor
from writer_utils._editing.operations import Operations
from writers._adapting.job import Job
from writers.object_detector._built_in import DEFAULTS, OPERATOR_OPTIONS, marks
from writers.object_detector._roles import POST_PROCESS

_OUTPUT_NAMES = "location", "category", "score", "count"
_SMALLEST_SIZE = 1e-4  # A quantized size may be 0 or less, which has no logarithm.
_MOST_BOXES = 10_000


def wanted(job: Job, option: str) -> float:
    value: float | None = getattr(job.settings, option)
    if option == "max_boxes" and value and value > _MOST_BOXES:
        raise job.refusal(f"--max-boxes is over the limit of {_MOST_BOXES:,}. Lower it.")
    return DEFAULTS[option] if value is None else value


def log_sizes(edit: Operations, sizes: Tensor) -> Tensor:
    return edit.apply("LOG", edit.apply("MAXIMUM", sizes, _SMALLEST_SIZE))


def suppress(
    job: Job, boxes: Tensor, scores: Tensor, anchors: Sequence[float], classes: int
) -> None:
    """`boxes` are y, x, log height and log width. `anchors` are y, x, height and width."""
    edit = job.edit
    options = {name: wanted(job, option) for option, name in OPERATOR_OPTIONS.items()}
    count = int(options["max_detections"])
    options |= {f"{axis}_scale": 1.0 for axis in "yxhw"}
    # The regular kind works class by class, as YOLO's own does, and zeroes the unfilled boxes.
    options |= {"use_regular_nms": True, "detections_per_class": count}
    options |= {"num_classes": classes, "max_classes_per_detection": 1}
    inputs = [boxes, scores, edit.constant(anchors, [len(anchors) // 4, 4], name="anchors")]
    outputs = [edit.tensor(shape) for shape in ([1, count, 4], [1, count], [1, count], [1])]
    edit.operator(POST_PROCESS, inputs, outputs, options)
    give_outputs(job, outputs)
    job.added.append(
        "non-maximum suppression: scores over {nms_score_threshold:g}, IoU {nms_iou_threshold:g}, "
        "at most {max_detections} boxes".format(**options)
    )


def give_outputs(job: Job, tensors: Sequence[Tensor]) -> None:
    edit = job.edit
    for mark in marks(job.settings).values():  # Lets a later write tell a repeat from a change.
        edit.constant([0], name=mark)
    edit.outputs = [Port(t, name, name) for t, name in zip(tensors, _OUTPUT_NAMES, strict=True)]
