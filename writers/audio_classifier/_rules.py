"""What runtimes need of an audio classifier."""

from writer_utils._flatbuffer.decoder import Json
from writers._checking import common, metadata, vectors
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import ANDROID_STUDIO, MEDIAPIPE, MEDIAPIPE_1, NATIVE, TASK_LIBRARY
from writers._checking.subject import Subject, flat_heads
from writers._description import parts
from writers.audio_classifier._shapes import is_waveform

heads = flat_heads

RULES = Rules(common.RULES, vectors.SCORES)
RULES.weigh("output-entries", error=MEDIAPIPE + ANDROID_STUDIO)
RULES.weigh("outputs-mixed", error=MEDIAPIPE)
RULES(warning=TASK_LIBRARY)(vectors.threshold_ignored)
RULES(error=TASK_LIBRARY)(metadata.file_unnamed)


def _format(subject: Subject) -> Json:
    return parts.content(subject.inputs[0].described, "AudioProperties") or {}


@RULES(
    error=NATIVE,
    says=["Missing audio format metadata in the model", "require TFLite Model Metadata"],
    fix="`write --sample-rate`",
)
def audio_format(subject: Subject) -> Faults:
    """The input has a sample rate and a number of channels."""
    if missing := [key for key in ("sample_rate", "channels") if not _format(subject).get(key)]:
        cause = f"It has no {' or '.join(missing)}."
        yield Fault(subject.inputs[0].place, cause, subject.write("--sample-rate HZ"))


@RULES(
    error=NATIVE,
    says=["should be a multiplier of the number of channels"],
    fix="`write --channels`",
)
def audio_channels(subject: Subject) -> Faults:
    """The channels share the input's values evenly."""
    edge, channels = subject.inputs[0], _format(subject).get("channels") or 1
    if (size := edge.tensor.default_shape.num_elements) % channels:
        cause = f"{channels} channels cannot share its {size:,} values."
        yield Fault(edge.place, cause, subject.write("--channels N"))


@RULES(error=MEDIAPIPE)
def audio_stereo(subject: Subject) -> Faults:
    """Sound has one channel, or for MediaPipe 0.10 several in one row."""
    edge = subject.inputs[0]
    if (channels := _format(subject).get("channels", 0)) > 1:
        only = MEDIAPIPE_1 if is_waveform(edge.tensor) else None
        yield Fault(
            edge.place,
            f"It has {channels} channels.",
            "No metadata can help. Export it for mono.",
            only,
        )


@RULES(error=NATIVE)
def audio_type(subject: Subject) -> Faults:
    """The one input is float32."""
    edge = subject.inputs[0]
    if len(subject.inputs) > 1 or edge.tensor.type_name != "FLOAT32":
        is_fixable = (
            len(subject.inputs) == 1 and edge.tensor.quantization and is_waveform(edge.tensor)
        )
        fix = (
            subject.adapt()
            if is_fixable
            else "No metadata can help. Export it with one float32 waveform."
        )
        yield Fault(edge.place, "Runtimes give it one float32 waveform.", fix)


@RULES(
    error=MEDIAPIPE,
    warning=TASK_LIBRARY,
    says=["Only 1D and 2D tensors are supported"],
    fix="`write --adapt`",
)
def audio_shape(subject: Subject) -> Faults:
    """The input is a waveform, `[samples]` or `[1,samples]`."""
    edge = subject.inputs[0]
    if is_waveform(edge.tensor) and edge.dims[:-1] not in ((), (1,)):
        yield Fault(edge.place, "It is not [1,samples].", subject.adapt(), MEDIAPIPE)
    elif not is_waveform(edge.tensor) and _format(subject).get("channels", 1) == 1:
        cause = "It looks like a spectrogram, and runtimes give it raw samples."
        yield Fault(edge.place, cause, "No metadata can help. Export it with that step inside.")


@RULES(warning=NATIVE)
def audio_dynamic_length(subject: Subject) -> Faults:
    """The input has a fixed length."""
    edge = subject.inputs[0]
    if edge.tensor.shape.dims[-1:] == (-1,):
        cause = f"Its length is dynamic, and each window gets the stored {edge.dims[-1]}."
        yield Fault(edge.place, cause, subject.adapt("--size SAMPLES"))


@RULES(error=TASK_LIBRARY, says=["is missing TensorMetadata"], fix="`write` again")
def audio_outputs_undescribed(subject: Subject) -> Faults:
    """Each output has an entry."""
    if subject.outputs[-1].entry is None:
        yield Fault("the outputs", "The metadata does not describe them all.", subject.write())
