"""How an SSD head's numbers become boxes: MediaPipe's DETECTOR_METADATA."""

from functools import lru_cache

from writer_utils._errors import Error
from writer_utils._flatbuffer.decoder import Json
from writer_utils._metadata import decode_custom
from writer_utils._model.graph import Graph
from writer_utils._schemas import DETECTOR
from writers._description import parts
from writers._description.activations import last_activation
from writers._description.layouts import image_layout
from writers._drafting.settings import Settings
from writers.object_detector._anchors import Anchor, read_anchors
from writers.object_detector._heads import SsdHead

CUSTOM_NAME = "DETECTOR_METADATA"
OPTIONS = frozenset({"anchors", "box_scales", "box_sizes", "activation"})
SCALES = "y_scale", "x_scale", "h_scale", "w_scale"


def stored_decoding(metadata: Json) -> Json:
    data = parts.custom(metadata, CUSTOM_NAME)
    return {} if data is None else _decoded(data)


@lru_cache(maxsize=1)
def _decoded(data: bytes) -> Json:
    """Each rule asks, and there is a table for each of thousands of anchors. Do not change it."""
    return decode_custom(DETECTOR, data, f"The model's {CUSTOM_NAME}")


def anchors_of(decoding: Json) -> list[Anchor]:
    schema = decoding.get("ssd_anchors_options", {}).get("fixed_anchors_schema", {})
    return [Anchor(*(a.get(f, 0.0) for f in Anchor._fields)) for a in schema.get("anchors", [])]


def wanted_decoding(graph: Graph, head: SsdHead, settings: Settings, earlier: Json) -> Json:
    """Returns the settings over what the earlier metadata holds. Nothing is guessed."""
    stored = stored_decoding(earlier)
    options = dict(stored.get("tensors_decoding_options", {}))
    anchors = anchors_of(stored)
    if settings.anchors and (image := image_layout(graph.inputs[0])):
        anchors = read_anchors(settings.anchors, image, head.boxes)
    needs = {
        "--anchors FILE, or --ssd for each parameter that makes them": len(anchors) < head.boxes,
        "--box-scales Y,X,H,W: usually 10,10,5,5 for SSD, and 1 for EfficientDet": not (
            options or settings.box_scales
        ),
        "--box-sizes exponential, as for both of those, or linear": not (
            options or settings.box_sizes
        ),
        "--activation sigmoid if its scores are logits, or else none": not (
            options or settings.activation or last_activation(graph, head.score)
        ),
    }
    if missing := [f"\n  {need}" for need, is_missing in needs.items() if is_missing]:
        raise Error(
            "This detector has no non-maximum suppression in its graph, and cannot tell how its "
            f"boxes are encoded. Give:{''.join(missing)}"
        )
    options |= _from_shape(head) | _from_settings(settings)
    return {
        "min_parser_version": "1.0.0",
        "ssd_anchors_options": {
            "fixed_anchors_schema": {"anchors": [a._asdict() for a in anchors]}
        },
        "tensors_decoding_options": options,
    }


def _from_shape(head: SsdHead) -> Json:
    keypoints = (head.coords - 4) // 2
    return {
        "num_classes": head.classes,
        "num_boxes": head.boxes,
        "num_coords": head.coords,
        "keypoint_coord_offset": 4 if keypoints else 0,
        "num_keypoints": keypoints,
        "num_values_per_keypoint": 2,  # MediaPipe crashes on 0, even without keypoints.
    }


def _from_settings(settings: Settings) -> Json:
    options: Json = {}
    if scales := settings.box_scales:
        if len(scales) not in (1, 4) or min(scales) <= 0:
            raise Error(
                "--box-scales takes one number above 0, or four: for y, x, height and width."
            )
        options |= zip(SCALES, scales * (4 // len(scales)), strict=True)
    if settings.box_sizes:
        options["apply_exponential_on_box_size"] = settings.box_sizes == "exponential"
    if settings.activation:
        options["sigmoid_score"] = settings.activation == "sigmoid"
    return options
