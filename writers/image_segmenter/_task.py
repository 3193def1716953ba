"""The segmenter, as the verbs see it."""

from writers._description.activations import last_activation
from writers._drafting import heads, images
from writers._drafting.draft import Draft
from writers._task import Task, Web
from writers.image_segmenter._activation import store_activation
from writers.image_segmenter._shapes import SHAPES, has_built_in_background
from writers.image_segmenter._writer import GENERAL, describe_segmenter, masks_md
from writers.metadata_info import _usual as usual


def _describe(draft: Draft) -> None:
    graph, activation = draft.graph, draft.settings.activation
    draft.start(describe_segmenter(graph, GENERAL, usual.image_md(graph.inputs), masks_md()))
    images.describe_image(draft)

    def adjust(names: list[str]) -> list[str]:
        return (
            ["background", *names] if has_built_in_background(graph) and len(names) == 1 else names
        )

    heads.describe_labels(draft, [0], adjust=adjust)
    # Masks that are scores already must not be activated again.
    is_done = (
        last_activation(graph, 0) or has_built_in_background(graph) or graph.ends_in(0, "ONE_HOT")
    )
    if activation and not (is_done and activation != "none"):
        store_activation(draft.metadata, activation)


TASK = Task(
    "image_segmenter",
    SHAPES,
    images.OPTIONS | heads.LABEL_OPTIONS | {"activation"},
    _describe,
    web=Web("vision", "ImageSegmenter", "segment", ("outputCategoryMask: true",)),
)
