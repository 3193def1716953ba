"""How an audio classifier looks."""

from writer_utils._model.graph import Graph
from writer_utils._model.tensors import TensorInfo
from writers._description.layouts import ID_TYPES, Shapes, gives_vectors, image_layout


def is_waveform(tensor: TensorInfo) -> bool:
    return sum(size != 1 for size in tensor.default_shape) <= 1


def _fit(graph: Graph) -> bool:
    if len(graph.inputs) != 1 or graph.inputs[0].type_name in (*ID_TYPES, "STRING"):
        return False
    image = image_layout(graph.inputs[0])  # One channel may be a spectrogram.
    return (not image or image.channels == 1) and gives_vectors(graph)


SHAPES = Shapes(
    "an audio classifier takes one waveform, [1,samples], and gives scores, [1,N]", _fit
)
