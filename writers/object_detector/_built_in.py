"""The options that an adapter builds into a detector, and finding them again."""

import zlib

from writer_utils._model.graph import Graph
from writers._drafting.settings import Settings
from writers.object_detector._roles import post_process

# The options of `write` that are built in, with their defaults and the operator's names for them.
DEFAULTS = {"score_threshold": 0.25, "iou_threshold": 0.45, "max_boxes": 100}
OPERATOR_OPTIONS = {
    "score_threshold": "nms_score_threshold",
    "iou_threshold": "nms_iou_threshold",
    "max_boxes": "max_detections",
}
_MARKED = "activation", "anchors", "box_scales", "box_sizes", "coordinates", "yolo_head"


def built_in(graph: Graph) -> dict[str, float]:
    """Returns the options that an adapter built into a graph."""
    if recorded := {option: value for option in DEFAULTS for value in graph.added_constant(option)}:
        return recorded
    if graph.has_added("anchors") and (operator := post_process(graph)):
        stored = operator.custom_options()
        return {option: stored.get(name, 0) for option, name in OPERATOR_OPTIONS.items()}
    return {}


def marks(settings: Settings) -> dict[str, str]:
    """Returns a tensor name for each option of decoding that is given, which tells its value."""
    values = {option: getattr(settings, option) for option in _MARKED}
    return {
        option: f"{option}={zlib.crc32(value.data) if option == 'anchors' else value}"
        for option, value in values.items()
        if value is not None
    }
