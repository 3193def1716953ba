"""The detector, as the verbs see it."""

import math
from dataclasses import replace

from writer_utils._errors import Error
from writer_utils._flatbuffer.encoder import encode
from writer_utils._schemas import DETECTOR
from writers._description import parts
from writers._description.assembly import describe
from writers._drafting import heads, images
from writers._drafting.draft import Draft
from writers._drafting.settings import flag
from writers._task import Task, Web
from writers._text.labels import is_background
from writers.metadata_info import TensorMd
from writers.metadata_info import _usual as usual
from writers.object_detector import _decoding as decoding
from writers.object_detector._built_in import built_in, marks
from writers.object_detector._heads import has_ssd_head
from writers.object_detector._known import known_roles, known_ssd_head
from writers.object_detector._roles import CATEGORY, LOCATION, POST_PROCESS, SCORE, Roles
from writers.object_detector._shapes import ANY_DETECTOR, has_four_outputs
from writers.object_detector._writer import BOX_ORDER, GENERAL, describe_detector

_ADAPTER_OPTIONS = frozenset({"yolo_head", "coordinates", "iou_threshold", "max_boxes"})


def _describe(draft: Draft) -> None:
    if has_ssd_head(draft.graph):
        _describe_ssd_head(draft)
    elif has_four_outputs(draft.graph):
        _describe_four_outputs(draft)
    else:
        _describe_yolo_head(draft)
    images.describe_image(draft)


def _describe_four_outputs(draft: Draft) -> None:
    graph, built = draft.graph, built_in(draft.graph)
    if built:
        _accept_only_repeats(draft, built)
    else:
        _refuse_unused(draft, decoding.OPTIONS | _ADAPTER_OPTIONS)
    roles = known_roles(
        graph, replace(draft.settings, roles=()) if built else draft.settings, draft.earlier
    )
    _start(draft, roles)

    def adjust(names: list[str]) -> list[str]:
        # The labels of an SSD head may name the background, which its adapter leaves out.
        is_extra = len(names) - 1 == draft.shapes.class_count(graph, 0) and is_background(names[0])
        return names[1:] if is_extra and graph.has_added("scales") else names

    heads.describe_labels(draft, [roles.index(CATEGORY)], parts.VALUE_LABELS, adjust)
    heads.describe_scores(draft, [roles.index(SCORE)])


def _describe_ssd_head(draft: Draft) -> None:
    _refuse_unused(draft, _ADAPTER_OPTIONS)
    if draft.settings.activation == "softmax":
        raise Error(
            "MediaPipe has no softmax for a detector's scores. Add --adapt to build one in."
        )
    head = known_ssd_head(draft.graph, draft.settings, draft.earlier)
    options = decoding.wanted_decoding(draft.graph, head, draft.settings, draft.earlier)
    _start(draft, [SCORE, LOCATION] if head.location else [LOCATION, SCORE])
    parts.set_custom(draft.metadata, decoding.CUSTOM_NAME, encode(DETECTOR, options))
    heads.describe_labels(draft, [head.score])
    heads.describe_scores(draft, [head.score])


def _describe_yolo_head(draft: Draft) -> None:
    """No runtime decodes it, but people's own code can use the labels and normalization."""
    _refuse_unused(draft, decoding.OPTIONS)
    graph = draft.graph
    position = [tensor.shape.rank for tensor in graph.outputs].index(3)
    outputs = [TensorMd() for _ in graph.outputs]
    outputs[position] = TensorMd("detections", "Boxes and scores, as a YOLO head gives them.")
    draft.start(describe(graph, GENERAL, [usual.image_md(graph.inputs)], outputs))
    heads.describe_labels(draft, [position])
    heads.describe_scores(draft, [position])


def _accept_only_repeats(draft: Draft, built: dict[str, float]) -> None:
    """An option that an adapter has built in may be given again, and then does nothing."""
    settings = draft.settings
    changed = [
        option for option, mark in marks(settings).items() if not draft.graph.has_added(mark)
    ]
    for option, value in built.items():
        if (given := getattr(settings, option)) is not None and not math.isclose(
            given, value, rel_tol=1e-6
        ):
            changed.append(option)
    if changed:
        raise Error(
            f"{draft.model.name} has another {flag(changed[0])} built in by an adapter. To change "
            "it, adapt the original model again."
        )
    draft.settings = replace(settings, score_threshold=None)


def _refuse_unused(draft: Draft, options: frozenset[str]) -> None:
    if unused := draft.settings.given & options:
        raise Error(
            f"A detector with {draft.graph} has no use for {flag(min(unused))}. Leave it out."
        )


def _start(draft: Draft, roles: Roles) -> None:
    image = usual.image_md(draft.graph.inputs)
    draft.start(describe_detector(draft.graph, GENERAL, image, roles, {}), needs_names=True)
    entry = draft.outputs[roles.index(LOCATION)]
    box = parts.content(entry, "BoundingBoxProperties") or {}
    if draft.graph.ends_in(roles.index(LOCATION), POST_PROCESS):  # Then the graph knows better.
        box.pop("coordinate_type", None)
        box["index"] = BOX_ORDER


TASK = Task(
    "object_detector",
    ANY_DETECTOR,
    images.OPTIONS | heads.OPTIONS | decoding.OPTIONS | _ADAPTER_OPTIONS | {"roles"},
    _describe,
    web=Web("vision", "ObjectDetector", "detect"),
)
