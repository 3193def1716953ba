"""The segmenter, as the verbs see it."""

from writers._drafting import heads, images
from writers._drafting.draft import Draft
from writers._task import Task
from writers.image_segmenter import _rules
from writers.image_segmenter._activation import store_activation
from writers.image_segmenter._shapes import SHAPES
from writers.image_segmenter._writer import GENERAL, describe_segmenter, masks_md
from writers.metadata_info import _usual as usual


def _describe(draft: Draft) -> None:
    graph, activation = draft.graph, draft.settings.activation
    draft.start(describe_segmenter(graph, GENERAL, usual.image_md(graph.inputs), masks_md()))
    images.describe_image(draft)
    heads.describe_labels(draft, [0])
    if activation:
        store_activation(draft.metadata, activation)


TASK = Task(
    "image_segmenter",
    SHAPES,
    images.OPTIONS | heads.LABEL_OPTIONS | {"activation"},
    _describe,
    _rules.RULES,
    heads=_rules.heads,
)
