"""The image classifier, as the verbs see it."""

from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import Graph
from writers._checking.runtimes import ALL
from writers._description.assembly import describe
from writers._description.layouts import may_be_spectrogram
from writers._drafting import heads, images
from writers._drafting.draft import Draft
from writers._task import Likelihood, Task, Web, as_classifier
from writers.image_classifier._shapes import SHAPES
from writers.image_classifier._writer import GENERAL
from writers.metadata_info import _usual as usual


def _describe(draft: Draft) -> None:
    graph = draft.graph
    inputs, outputs = [usual.image_md(graph.inputs)], usual.heads_md(graph.outputs)
    draft.start(describe(graph, GENERAL, inputs, outputs))
    images.describe_image(draft)
    heads.describe_heads(draft)


def _likelihood(graph: Graph, metadata: Json) -> Likelihood:
    if may_be_spectrogram(graph, metadata):
        return Likelihood.POSSIBLE
    return as_classifier(graph, metadata)


TASK = Task(
    "image_classifier",
    SHAPES,
    images.OPTIONS | heads.OPTIONS | {"activation"},
    _describe,
    _likelihood,
    ALL,
    web=Web("vision", "ImageClassifier", "classify"),
)
