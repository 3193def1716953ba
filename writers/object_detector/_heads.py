"""Detectors whose graph ends before non-maximum suppression: SSD heads and YOLO heads."""

from collections.abc import Mapping
from typing import NamedTuple

from writer_utils._errors import Error
from writer_utils._model.graph import Graph, listed
from writers._description.layouts import ID_TYPES, image_layout, is_named
from writers.object_detector._roles import LOCATION, SCORE

# The strides of YOLO's usual, P6, P2 and tiny variants.
_STRIDES = (8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32), (16, 32)
# An end-to-end head selects its best boxes, usually 300, with one of these operators.
_SELECTING = "TOPK_V2", "NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5"
_USUAL_BOXES, _MOST_SELECTED = 300, 1000


class SsdHead(NamedTuple):
    """`location` and `score` are the positions of `[1,boxes,coords]` and `[1,boxes,classes]`."""

    location: int
    score: int
    boxes: int
    coords: int
    classes: int


class YoloHead(NamedTuple):
    """One output, with a row of `values` for each box, or with the boxes last.

    Attributes:
        kind: "v5" rows hold a centre, a size, objectness and scores; "v8" rows lack the
            objectness; "end-to-end" rows hold two corners, a score and a class.
    """

    kind: str
    boxes: int
    values: int
    has_boxes_last: bool

    @property
    def classes(self) -> int | None:
        return {"v5": self.values - 5, "v8": self.values - 4}.get(self.kind)


def has_ssd_head(graph: Graph) -> bool:
    shapes = [tensor.default_shape for tensor in graph.outputs]
    if [shape.rank for shape in shapes] != [3, 3] or shapes[0][1] != shapes[1][1]:
        return False
    return any(_may_be_coords(shape[2]) for shape in shapes)


def ssd_head(graph: Graph, known: Mapping[str, int]) -> SsdHead:
    """`known` holds positions by role, from the user or from metadata."""
    sizes = [tensor.default_shape[2] for tensor in graph.outputs]
    for is_location in (
        [known.get(LOCATION) == p or known.get(SCORE) == 1 - p for p in (0, 1)],
        list(map(_may_be_coords, sizes)),
        [is_named([tensor], "box|location|regress") for tensor in graph.outputs],
        [not is_named([tensor], "score|class|conf|logit") for tensor in graph.outputs],
        [not graph.ends_in(p, "LOGISTIC", "SOFTMAX") for p in (0, 1)],
        [size == 4 for size in sizes],
    ):
        if sum(is_location) == 1:
            location = is_location.index(True)
            boxes = graph.outputs[0].default_shape[1]
            return SsdHead(location, 1 - location, boxes, sizes[location], sizes[1 - location])
    raise Error(
        f"The model has {listed('output', graph.outputs)}, and nothing tells the boxes from the "
        "scores. Say which as in --role location=0."
    )


def yolo_head(graph: Graph) -> YoloHead | None:
    """Also finds the head of a segmentation model, whose second output holds mask prototypes."""
    ranks = [tensor.shape.rank for tensor in graph.outputs]
    image = image_layout(graph.inputs[0]) if graph.inputs else None
    if not image or sorted(ranks) not in ([3], [3, 4]):
        return None
    tensor = graph.outputs[ranks.index(3)]
    _, second, last = tensor.default_shape
    is_mask = (second, last) == (image.height, image.width) or tensor.type_name in ID_TYPES
    if is_mask or (min(second, last) < 5 and last != 6):
        return None
    if graph.operators_named(*_SELECTING) or (second == _USUAL_BOXES and last < second):
        return YoloHead("end-to-end", second, last, False)
    cells = {sum((image.height // s) * (image.width // s) for s in each) for each in _STRIDES}
    for boxes, values, has_boxes_last in sorted(
        [(last, second, True), (second, last, False)], reverse=True
    ):
        if boxes in cells and values > 4:
            return YoloHead("v8", boxes, values, has_boxes_last)
        if boxes / 3 in cells and values > 5:
            return YoloHead("v5", boxes, values, has_boxes_last)
    if last == 6 and second <= _MOST_SELECTED:
        return YoloHead("end-to-end", second, last, False)
    if second < last:
        return YoloHead("v8", last, second, True) if second > 4 else None
    return YoloHead("v5", second, last, False) if last > 5 else None


def _may_be_coords(size: int) -> bool:
    return size >= 4 and size % 2 == 0  # A box, and then x and y for each keypoint.
