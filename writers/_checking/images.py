"""Rules for an image input."""

from collections.abc import Iterator

from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import ANDROID_STUDIO, MEDIAPIPE, NATIVE, TASK_LIBRARY
from writers._checking.subject import Edge, Subject
from writers._description import parts
from writers._description.layouts import image_layout
from writers._description.normalization import UNIT, Normalization

RULES = Rules()

_GIVE_VALUES = "--mean MEAN --std STD"


def _normalized(subject: Subject, type_name: str) -> Iterator[tuple[Edge, Normalization]]:
    edge = subject.inputs[0]
    if edge.tensor.type_name == type_name and (normalization := Normalization.of(edge.described)):
        yield edge, normalization


@RULES(
    error=NATIVE,
    says=["The input tensor should have dimensions 1 x height x width x 3", "tensor shapes differ"],
    fix="`write --adapt`",
)
def image_shape(subject: Subject) -> Faults:
    """The one input is `[1,H,W,3]`."""
    edge = subject.inputs[0]
    layout = image_layout(edge.tensor)
    if len(subject.inputs) > 1 or not layout or edge.dims[0] != 1 or layout.channels == 4:
        cause = f"The model has {subject.graph}, and runtimes give it one RGB image, [1,H,W,3]."
        yield Fault(edge.place, cause, "No metadata can help. Export it with such an input.")
    elif layout.is_channels_first or layout.channels == 1:
        cause = "Its channels come first" if layout.is_channels_first else "It has one channel"
        yield Fault(edge.place, f"{cause}, and runtimes give it [1,H,W,3].", subject.adapt())


@RULES(error=NATIVE, says=["Type mismatch for input tensor"], fix="`write --adapt`")
def image_type(subject: Subject) -> Faults:
    """An image is uint8 or float32."""
    edge = subject.inputs[0]
    if edge.tensor.type_name not in ("UINT8", "FLOAT32") and image_layout(edge.tensor):
        values = "" if Normalization.of(edge.described) else _GIVE_VALUES
        yield Fault(edge.place, "Runtimes take only uint8 and float32.", subject.adapt(values))


@RULES(
    error=NATIVE,
    says=[
        "Models are assumed to have a single input TensorMetadata",
        "Tensor index is out of range",
    ],
    fix="`write` again",
)
def image_entry(subject: Subject) -> Faults:
    """Metadata that describes the subgraph has one entry for the image."""
    count = len(parts.entries(subject.metadata, "input"))
    if subject.metadata.get("subgraph_metadata") and count != 1:
        only = TASK_LIBRARY if count else None
        yield Fault("the metadata", f"It has {count} entries for inputs.", subject.write(), only)


@RULES(warning=MEDIAPIPE)
def image_dynamic_size(subject: Subject) -> Faults:
    """An image has a fixed size."""
    edge = subject.inputs[0]
    if (layout := image_layout(edge.tensor)) and -1 in (layout.height, layout.width):
        cause = f"Its size is dynamic, and every image is shrunk to the stored {list(edge.dims)}."
        yield Fault(edge.place, cause, subject.adapt("--size WIDTHxHEIGHT"))


@RULES(
    error=NATIVE,
    says=["Only RGB color space is supported for now", "Expected ImageProperties for tensor"],
    fix="`write` again",
)
def image_content(subject: Subject) -> Faults:
    """If an image's content is described, it is as an RGB image."""
    edge = subject.inputs[0]
    content, layout = edge.described.get("content", {}), image_layout(edge.tensor)
    if "content_properties" not in content or not layout or layout.channels == 1:
        return
    if (image := parts.content(edge.described, "ImageProperties")) is None:
        yield Fault(
            edge.place, f"Its content is {content['content_properties_type']}.", subject.write()
        )
    elif (space := image.get("color_space", "UNKNOWN")) != "RGB":
        yield Fault(edge.place, f"Its colour space is {space}, not RGB.", subject.write())


@RULES(
    error=NATIVE,
    warning=ANDROID_STUDIO,
    says=["it requires specifying NormalizationOptions metadata"],
    fix="`write --mean --std`",
)
def normalization_missing(subject: Subject) -> Faults:
    """A float32 image has a mean and a std."""
    edge = subject.inputs[0]
    if edge.tensor.type_name == "FLOAT32" and not parts.units(edge.described, UNIT):
        yield Fault(edge.place, "It has no mean and std.", subject.write(_GIVE_VALUES))


@RULES(error=NATIVE, says=["expected mean and std of same dimension"], fix="`write --mean --std`")
def normalization_malformed(subject: Subject) -> Faults:
    """Mean and std both have one value, or both three."""
    edge = subject.inputs[0]
    units = parts.units(edge.described, UNIT)
    lengths = [len(units[0].get(key, ())) for key in ("mean", "std")] if units else [1, 1]
    if lengths not in ([1, 1], [3, 3]):
        cause = "Its mean has {} values and its std {}.".format(*lengths)
        yield Fault(edge.place, cause, subject.write(_GIVE_VALUES))


@RULES(error=NATIVE)
def normalization_zero(subject: Subject) -> Faults:
    """A float32 image's std is not 0."""
    edge = subject.inputs[0]
    units = parts.units(edge.described, UNIT) if edge.tensor.type_name == "FLOAT32" else []
    if any(0 in unit.get("std", ()) for unit in units):
        yield Fault(edge.place, "Its std is 0.", subject.write(_GIVE_VALUES))


@RULES(
    error=MEDIAPIPE,
    says=["Per-channel image normalization is not available"],
    fix="`write --adapt`",
)
def normalization_per_channel(subject: Subject) -> Faults:
    """A float32 image's channels have the same mean and std."""
    for edge, normalization in _normalized(subject, "FLOAT32"):
        if normalization.is_per_channel:
            yield Fault(edge.place, f"Its {normalization} differ by channel.", subject.adapt())


@RULES(warning=NATIVE + ANDROID_STUDIO)
def normalization_unscaled(subject: Subject) -> Faults:
    """Mean and std are for pixels from 0 to 255."""
    for edge, normalization in _normalized(subject, "FLOAT32"):
        if normalization.looks_unscaled:
            cause = f"Its {normalization} give {normalization.span}, and look meant for 0-1 pixels."
            mean, std = (",".join(f"{v:g}" for v in values) for values in normalization.scaled)
            yield Fault(edge.place, cause, subject.write(f"--mean {mean} --std {std}"))


@RULES(warning=TASK_LIBRARY + MEDIAPIPE)
def normalization_ignored(subject: Subject) -> Faults:
    """A uint8 image gets raw pixels, so its quantization does what its mean and std say."""
    for edge, normalization in _normalized(subject, "UINT8"):
        if not normalization.is_done_by(edge.tensor):
            cause = f"Its {normalization} are ignored, and its quantization does not do the same."
            yield Fault(
                edge.place, cause, f"Correct them if they are wrong. Otherwise: {subject.adapt()}"
            )
