"""The segmenter, as the verbs see it."""

from writer_utils._flatbuffer.encoder import encode
from writer_utils._schemas import SEGMENTER
from writers._description import parts
from writers._drafting import heads, images
from writers._drafting.draft import Draft
from writers._task import Task
from writers.image_segmenter._shapes import CUSTOM_NAME, SHAPES
from writers.image_segmenter._writer import GENERAL, describe_segmenter, masks_md
from writers.metadata_info import _usual as usual


def _describe(draft: Draft) -> None:
    graph, activation = draft.graph, draft.settings.activation
    draft.start(describe_segmenter(graph, GENERAL, usual.image_md(graph.inputs), masks_md()))
    images.describe_image(draft)
    heads.describe_labels(draft, [0])
    if activation:
        options = {"activation": activation.upper(), "min_parser_version": "1.0.0"}
        parts.set_custom(draft.metadata, CUSTOM_NAME, encode(SEGMENTER, options))


TASK = Task(
    "image_segmenter", SHAPES, images.OPTIONS | heads.LABEL_OPTIONS | {"activation"}, _describe
)
