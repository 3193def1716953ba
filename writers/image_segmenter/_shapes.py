"""How a segmenter looks."""

from writer_utils._model.graph import Graph
from writer_utils._model.tensors import TensorInfo
from writers._description.layouts import ID_TYPES, Shapes, image_layout, is_vector, takes_one_image


def holds_class_ids(graph: Graph) -> bool:
    return graph.outputs[0].type_name in ID_TYPES or graph.ends_in(0, "ARG_MAX")


def has_built_in_background(graph: Graph) -> bool:
    return graph.has_added("background")


def is_channels_first(graph: Graph, masks: TensorInfo) -> bool:
    """Masks have the input's proportions, which shows where their height and width are."""
    image = image_layout(graph.inputs[0])
    if not image or masks.shape.rank != 4:
        return False
    _, second, third, last = masks.shape
    # Strides round a mask's size, by up to a pixel.
    slack = max(image.width, image.height, 0)
    off_if_first = abs(third * image.width - last * image.height)
    off_if_last = abs(second * image.width - third * image.height)
    is_closer = (
        off_if_first <= off_if_last if image.is_channels_first else off_if_first < off_if_last
    )
    return off_if_first <= slack and is_closer


def _is_masks(graph: Graph, tensor: TensorInfo) -> bool:
    if tensor.shape.rank == 3:
        image = image_layout(graph.inputs[0])
        is_image_sized = image and tensor.shape.dims[1:] == (image.height, image.width)
        return bool(is_image_sized or holds_class_ids(graph))
    return tensor.shape.rank == 4 and not is_vector(tensor)


def _fit(graph: Graph) -> bool:
    return takes_one_image(graph) and len(graph.outputs) == 1 and _is_masks(graph, graph.outputs[0])


def _class_count(graph: Graph, position: int) -> int | None:
    masks = graph.outputs[position]
    if masks.shape.rank != 4 or holds_class_ids(graph):
        return None
    channels = masks.shape[1 if is_channels_first(graph, masks) else 3]
    return channels if channels > 0 else None


SHAPES = Shapes(
    "a segmenter takes one image, [1,H,W,3], and gives a mask for each class, [1,H,W,N]",
    _fit,
    _class_count,
)
