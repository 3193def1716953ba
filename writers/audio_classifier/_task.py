"""The audio classifier, as the verbs see it."""

from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import Graph
from writers._description import parts
from writers._description.assembly import describe
from writers._description.layouts import image_layout, is_named, may_be_spectrogram
from writers._drafting import heads
from writers._drafting.draft import Draft
from writers._task import Likelihood, Task, Web
from writers.audio_classifier._shapes import SHAPES
from writers.audio_classifier._writer import GENERAL, waveform_md
from writers.metadata_info import _usual as usual

_SHORTEST_CLIP = 1000  # A shorter vector is more likely a row of a table than a sound.


def _describe(draft: Draft) -> None:
    graph, settings = draft.graph, draft.settings
    draft.start(describe(graph, GENERAL, [waveform_md()], usual.heads_md(graph.outputs)))
    audio = draft.inputs[0]["content"].setdefault("content_properties", {})
    before = _audio_properties(draft.earlier) or {}
    audio["sample_rate"] = settings.sample_rate or before.get("sample_rate")
    audio["channels"] = settings.channels or before.get("channels") or 1
    if not audio["sample_rate"]:
        draft.problems.append(
            f"{draft.model.name} cannot tell the sample rate that it was trained with. Give "
            "--sample-rate, or --task general if it does not take sound."
        )
    heads.describe_heads(draft)


def _likelihood(graph: Graph, metadata: Json) -> Likelihood:
    (tensor,) = graph.inputs
    if _audio_properties(metadata) is not None:
        return Likelihood.DESCRIBED
    if is_named([tensor], "audio|wave|sound|spectro|mfcc|mel"):
        return Likelihood.HINTED
    if tensor.shape.rank == 4 or image_layout(tensor):
        return Likelihood.POSSIBLE if may_be_spectrogram(graph, metadata) else Likelihood.UNLIKELY
    is_long = tensor.default_shape.num_elements >= _SHORTEST_CLIP
    return Likelihood.POSSIBLE if is_long else Likelihood.UNLIKELY


def _audio_properties(metadata: Json) -> Json | None:
    return parts.content(next(iter(parts.entries(metadata, "input")), {}), "AudioProperties")


TASK = Task(
    "audio_classifier",
    SHAPES,
    heads.OPTIONS | {"sample_rate", "channels", "activation", "size"},
    _describe,
    _likelihood,
    web=Web("audio", "AudioClassifier", "classify"),
)
