"""What a tensor holds, as far as its shape and type tell."""

import math
from collections.abc import Callable
from typing import NamedTuple

from writer_utils._model.graph import Graph
from writer_utils._model.tensors import TensorInfo

_CHANNEL_COUNTS = (1, 3, 4)
_PIXEL_TYPES = ("FLOAT32", "FLOAT16", "UINT8", "INT8", "INT16")
ID_TYPES = ("INT32", "INT64")


class ImageLayout(NamedTuple):
    """A dynamic height or width is -1."""

    height: int
    width: int
    channels: int
    is_channels_first: bool


def image_layout(tensor: TensorInfo) -> ImageLayout | None:
    if tensor.shape.rank != 4 or tensor.type_name not in _PIXEL_TYPES:
        return None
    _, second, third, last = tensor.shape
    if last in _CHANNEL_COUNTS:
        return ImageLayout(second, third, last, False)
    return ImageLayout(third, last, second, True) if second in _CHANNEL_COUNTS else None


def takes_one_image(graph: Graph) -> bool:
    return len(graph.inputs) == 1 and image_layout(graph.inputs[0]) is not None


def is_token_ids(tensor: TensorInfo) -> bool:
    return tensor.type_name in ID_TYPES and tensor.shape.rank in (1, 2)


def takes_one_text(graph: Graph) -> bool:
    return [is_token_ids(t) or t.type_name == "STRING" for t in graph.inputs] == [True]


def is_vector(tensor: TensorInfo) -> bool:
    """Whether a tensor is one row of scores or features per batch item: `[1,N]`, `[1,1,1,N]`."""
    return tensor.shape.rank > 0 and sum(size != 1 for size in tensor.shape.dims[1:]) <= 1


def gives_vectors(graph: Graph) -> bool:
    return bool(graph.outputs) and all(map(is_vector, graph.outputs))


def vector_length(graph: Graph, position: int) -> int | None:
    """Returns the number of scores in an output, if it is a vector of known length."""
    tensor = graph.outputs[position]
    length = math.prod(tensor.shape.dims[1:] or tensor.shape.dims)
    return length if is_vector(tensor) and length > 0 else None


class Shapes(NamedTuple):
    """How the models of one task look.

    Attributes:
        expected: What such a model takes and gives, in words.
        fit: Whether a graph is of this task, even in a layout or type that runtimes reject.
        class_count: The number of labels for the output at a position, if the graph tells.
    """

    expected: str
    fit: Callable[[Graph], bool]
    class_count: Callable[[Graph, int], int | None] = vector_length


ANY_SHAPES = Shapes("", lambda graph: True)
