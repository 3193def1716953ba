"""The detector, as the verbs see it."""

from writer_utils._errors import Error
from writer_utils._flatbuffer.encoder import encode
from writer_utils._model.graph import listed
from writer_utils._schemas import DETECTOR
from writers._description import parts
from writers._description.assembly import describe
from writers._drafting import heads, images
from writers._drafting.draft import Draft
from writers._drafting.settings import flag
from writers._task import Task
from writers.metadata_info import TensorMd
from writers.metadata_info import _usual as usual
from writers.object_detector import _decoding as decoding
from writers.object_detector import _rules
from writers.object_detector._heads import has_ssd_head, ssd_head
from writers.object_detector._roles import CATEGORY, LOCATION, ROLES, SCORE, Roles, output_roles
from writers.object_detector._shapes import ANY_DETECTOR, has_four_outputs
from writers.object_detector._writer import GENERAL, describe_detector


def _describe(draft: Draft) -> None:
    if has_ssd_head(draft.graph):
        _describe_ssd_head(draft)
    elif has_four_outputs(draft.graph):
        _describe_four_outputs(draft)
    else:
        _describe_yolo_head(draft)
    images.describe_image(draft)


def _describe_four_outputs(draft: Draft) -> None:
    graph = draft.graph
    if unused := draft.settings.given & decoding.OPTIONS:
        raise Error(f"{draft.model.name} decodes its own boxes. Leave out {flag(min(unused))}.")
    given = draft.given_roles("output", ROLES[:3])
    earlier = draft.earlier_roles("output", ROLES)
    roles = output_roles(graph, given) or output_roles(graph, earlier)
    if roles is None:
        raise Error(
            f"{draft.model.name} has {listed('output', graph.outputs)}, and nothing tells the "
            "classes from the scores. Say which as in --role score=0, with a name or a position."
        )
    _start(draft, roles)
    heads.describe_labels(draft, [roles.index(CATEGORY)], parts.VALUE_LABELS)
    heads.describe_scores(draft, [roles.index(SCORE)])


def _describe_ssd_head(draft: Draft) -> None:
    names = LOCATION, SCORE
    head = ssd_head(
        draft.graph, draft.given_roles("output", names) or draft.earlier_roles("output", names)
    )
    options = decoding.wanted_decoding(draft.graph, head, draft.settings, draft.earlier)
    _start(draft, [SCORE, LOCATION] if head.location else [LOCATION, SCORE])
    parts.set_custom(draft.metadata, decoding.CUSTOM_NAME, encode(DETECTOR, options))
    heads.describe_labels(draft, [head.score])
    heads.describe_scores(draft, [head.score])


def _describe_yolo_head(draft: Draft) -> None:
    """No runtime decodes it, but people's own code can use the labels and normalization."""
    graph = draft.graph
    position = [tensor.shape.rank for tensor in graph.outputs].index(3)
    outputs = [TensorMd() for _ in graph.outputs]
    outputs[position] = TensorMd("detections", "Boxes and scores, as a YOLO head gives them.")
    draft.start(describe(graph, GENERAL, [usual.image_md(graph.inputs)], outputs))
    heads.describe_labels(draft, [position])
    heads.describe_scores(draft, [position])


def _start(draft: Draft, roles: Roles) -> None:
    image = usual.image_md(draft.graph.inputs)
    draft.start(describe_detector(draft.graph, GENERAL, image, roles, {}), needs_names=True)


TASK = Task(
    "object_detector",
    ANY_DETECTOR,
    images.OPTIONS
    | heads.OPTIONS
    | decoding.OPTIONS
    | {"roles", "coordinates", "iou_threshold", "max_boxes"},
    _describe,
    _rules.RULES,
    heads=_rules.heads,
)
