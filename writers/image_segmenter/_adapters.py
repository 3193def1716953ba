"""Adapters for a segmenter."""

from writers._adapting.images import adapt_image, image_size
from writers._adapting.job import Job
from writers._adapting.vectors import activate, give_floats, wanted_activation
from writers._checking.runtimes import TASK_LIBRARY
from writers.image_segmenter._activation import store_activation, stored_activation
from writers.image_segmenter._shapes import (
    SHAPES,
    has_built_in_background,
    holds_class_ids,
    is_channels_first,
)


def adapt(job: Job) -> None:
    adapt_image(job)
    graph, edit = job.graph, job.edit
    if has_built_in_background(graph):
        return
    if holds_class_ids(graph):
        _expand_ids(job)
        return
    masks = graph.outputs[0]
    is_single = masks.shape.rank == 3 or SHAPES.class_count(graph, 0) == 1
    gets_background = is_single and (job.serves(TASK_LIBRARY) or len(job.labels(2) or []) == 2)
    activation = wanted_activation(job, 0)
    if (
        gets_background
        and not job.settings.activation
        and stored_activation(job.earlier) == "sigmoid"
    ):
        activation = "sigmoid"  # It must come before the background is computed.
    if is_single and activation == "softmax":
        raise job.refusal("a softmax over one channel is always 1. Use --activation sigmoid.")
    is_first, is_dynamic = (
        is_channels_first(graph, masks),
        edit.has_resized and -1 in masks.shape.dims[1:],
    )
    is_unreadable = masks.type_name != "UINT8" or not masks.quantization
    is_kept = masks.type_name == "INT8" and not job.serves(TASK_LIBRARY)
    if (is_unreadable and not is_kept) or activation or gets_background or is_dynamic:
        give_floats(job, 0)
    if is_first:
        edit.follow(0, edit.transpose(edit.outputs[0].tensor, [0, 2, 3, 1]))
        job.added.append("masks transposed from channels first to channels last")
    if masks.shape.rank == 3:
        old = edit.outputs[0].tensor
        edit.follow(
            0, edit.reshape(old, [1, *(image_size(job) if is_dynamic else old.shape[1:]), 1])
        )
        job.added.append("the mask given an axis for its one channel")
    elif is_dynamic:
        _resize(job)
    activate(job, 0, activation)
    if activation and stored_activation(job.earlier) != "none":
        store_activation(job.earlier, "none")
    if gets_background:
        _add_background(job)


def _resize(job: Job) -> None:
    """Runtimes go by the stored shape, and what the graph makes of a size is not stored."""
    edit, (height, width) = job.edit, image_size(job)
    old = edit.outputs[0].tensor
    inputs, shape = (old, edit.integers([height, width])), [1, height, width, old.shape[3]]
    options = {"half_pixel_centers": True}
    edit.follow(0, edit.apply("RESIZE_BILINEAR", *inputs, shape=shape, options=options, version=3))
    job.added.append("masks resized to the input's size")


def _expand_ids(job: Job) -> None:
    job.forget_outputs()
    if not (labels := job.labels(None)):
        raise job.refusal(
            "its output holds class ids, and only --labels can tell how many there are."
        )
    edit, ids = job.edit, job.edit.outputs[0].tensor
    dims = job.graph.outputs[0].shape.dims
    size = dims[2:] if len(dims) == 4 and dims[1] == 1 else dims[1:3]
    if ids.type not in ("INT32", "INT64"):
        ids = edit.apply("CAST", ids, type="INT32")
    ids = edit.reshape(ids, [1, *(image_size(job) if -1 in size else size)])
    inputs = (
        edit.constant([len(labels)], [], "INT32"),
        edit.constant([1], []),
        edit.constant([0], []),
    )
    shape = [*ids.shape, len(labels)]
    edit.follow(
        0, edit.apply("ONE_HOT", ids, *inputs, shape=shape, type="FLOAT32", options={"axis": -1})
    )
    job.added.append(f"class ids expanded to a mask for each of {len(labels)} classes")


def _add_background(job: Job) -> None:
    job.forget_outputs()
    edit, mask = job.edit, job.edit.outputs[0].tensor
    rest = edit.apply("SUB", edit.constant([1], name="background"), mask)
    edit.follow(0, edit.concatenate(rest, mask))
    job.added.append("a background mask, as 1 minus the model's")
