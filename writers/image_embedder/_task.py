"""The image embedder, as the verbs see it."""

from writers._description.assembly import describe
from writers._drafting import images
from writers._drafting.draft import Draft
from writers._task import Task, Web, as_embedder
from writers.image_embedder._shapes import SHAPES
from writers.image_embedder._writer import GENERAL
from writers.metadata_info import _usual as usual


def _describe(draft: Draft) -> None:
    graph = draft.graph
    inputs, outputs = [usual.image_md(graph.inputs)], usual.embeddings_md(graph.outputs)
    draft.start(describe(graph, GENERAL, inputs, outputs))
    images.describe_image(draft)


TASK = Task(
    "image_embedder",
    SHAPES,
    images.OPTIONS,
    _describe,
    as_embedder,
    web=Web("vision", "ImageEmbedder", "embed", ()),
)
