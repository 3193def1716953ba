"""How a detector looks."""

from writer_utils._model.graph import Graph
from writers._description.layouts import Shapes, takes_one_image
from writers.object_detector._heads import has_ssd_head, yolo_head
from writers.object_detector._roles import (
    COUNT,
    LOCATION,
    output_roles,
    post_process,
    roles_by_shape,
)


def has_four_outputs(graph: Graph) -> bool:
    by_shape = set(roles_by_shape(graph))
    return len(graph.outputs) == 4 and bool(output_roles(graph) or {LOCATION, COUNT} <= by_shape)


def _class_count(graph: Graph, position: int) -> int | None:
    operator = post_process(graph)
    classes = operator.custom_options().get("num_classes") if operator else None
    if recorded := graph.added_constant("num_classes"):
        return int(recorded[0]) if 0 < recorded[0] < 1 << 31 else None
    return classes if isinstance(classes, int) and classes > 0 else None


SHAPES = Shapes(
    "a detector takes one image and gives four outputs: boxes, classes, scores and a count",
    lambda graph: takes_one_image(graph) and has_four_outputs(graph),
    _class_count,
)


def _any_fit(graph: Graph) -> bool:
    has_head = has_four_outputs(graph) or has_ssd_head(graph) or yolo_head(graph) is not None
    return takes_one_image(graph) and has_head


def _any_class_count(graph: Graph, position: int) -> int | None:
    if has_ssd_head(graph):
        return graph.outputs[position].default_shape[2]
    head = yolo_head(graph)
    if head:
        return head.classes if len(graph.outputs) == 1 else None
    return _class_count(graph, position)


ANY_DETECTOR = Shapes(
    f"{SHAPES.expected}; or an SSD head, [1,B,4] and [1,B,classes]; or a YOLO head",
    _any_fit,
    _any_class_count,
)
