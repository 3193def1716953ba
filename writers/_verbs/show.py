"""A model in words."""

from collections.abc import Iterator

from writer_utils._errors import joined_words, plural, printable
from writer_utils._flatbuffer.decoder import Json
from writer_utils._metadata import file_names
from writer_utils._model.tensors import TensorInfo
from writer_utils._source import BytesOrPath
from writers._description import parts
from writers._description.normalization import Normalization
from writers._drafting.settings import GENERAL_FIELDS
from writers._verbs.read import ModelInfo, read

_TOKENIZERS = {
    "BertTokenizerOptions": "WordPiece",
    "SentencePieceTokenizerOptions": "SentencePiece",
    "RegexTokenizerOptions": "regex",
}


def show(model: BytesOrPath) -> str:
    """Returns a readable summary of a model or a `.task` bundle."""
    return summary(read(model))


def summary(info: ModelInfo) -> str:
    return "\n".join(map(printable, _lines(info)))


def facts(info: ModelInfo) -> Iterator[tuple[str, str]]:
    """Yields headings and values. An empty heading continues the one before."""
    metadata = info.metadata or {}
    if info.tasks:
        yield "Task", joined_words(info.tasks, "or")
        yield from [] if info.metadata is not None else [("Metadata", "none")]
    yield from ((key.capitalize(), metadata[key]) for key in GENERAL_FIELDS if metadata.get(key))
    if len(info.signatures) > 1:
        yield "Signatures", ", ".join(info.signatures)
    for side, tensors in ("input", info.inputs), ("output", info.outputs):
        entries = dict(enumerate(parts.entries(metadata, side)))
        for position, tensor in enumerate(tensors):
            entry = entries.get(position, {})
            yield f"{side.capitalize()} {position}", _tensor(tensor, entry)
            labels = info.labels[position] if side == "output" else []
            yield from (("", detail) for detail in _details(tensor, entry, labels))
    if info.built_in_normalization:
        built_in = Normalization(*info.built_in_normalization)
        yield "In the graph", f"{built_in}: input range {built_in.span}"
    for kind, name in _TOKENIZERS.items():
        for options in parts.tokenizers(metadata, kind):
            pattern = options.get("delim_regex_pattern")
            split = f", split at {pattern}" if pattern else ""
            yield "Tokenizer", f"{name}, from {joined_words(file_names(options))}{split}"
    for custom in parts.subgraph(metadata).get("custom_metadata", []):
        yield "Custom", f"{custom.get('name')} ({plural(len(custom.get('data', b'')), 'byte')})"
    for count, (name, data) in enumerate(info.files.items()):
        yield "" if count else "Files", f"{name} ({plural(len(data), 'byte')})"


def _lines(info: ModelInfo) -> Iterator[str]:
    yield f"{info.name} ({'' if info.tasks else 'a bundle of '}{plural(info.size, 'byte')})"
    yield from (f"  {heading:<12} {value}" for heading, value in facts(info))
    for member in info.members.values():
        yield from (f"  {line}" for line in _lines(member))


def _tensor(tensor: TensorInfo, entry: Json) -> str:
    text = f"{entry['name']}: {tensor}" if entry.get("name") else str(tensor)
    if (scaling := tensor.quantization) and len(scaling.scale) == len(scaling.zero_point) == 1:
        text += f", scale {scaling.scale[0]:.4g}, zero point {scaling.zero_point[0]}"
    return text


def _details(tensor: TensorInfo, entry: Json, labels: list[str]) -> Iterator[str]:
    if normalization := Normalization.of(entry):
        given = "; runtimes feed it raw pixels" if tensor.type_name == "UINT8" else ""
        yield f"{normalization}: input range {normalization.span}{given}"
    if audio := parts.content(entry, "AudioProperties"):
        yield f"{audio.get('sample_rate', 0)} Hz, {plural(audio.get('channels', 0), 'channel')}"
    if labels:
        ends = " to ".join(f"{label!r:.60}" for label in labels[:1] + labels[1:][-1:])
        yield f"{plural(len(labels), 'label')}: {ends}"
    if locales := [f["locale"] for f in parts.files(entry, *parts.LABELS) if f.get("locale")]:
        yield f"locales: {', '.join(locales)}"
    for options in parts.units(entry, "ScoreCalibrationOptions"):
        transform = str(options.get("score_transformation", "identity")).lower()
        yield f"calibrated: {transform} transform, default score {options.get('default_score', 0)}"
    for options in parts.units(entry, "ScoreThresholdingOptions"):
        yield f"score threshold {options.get('global_score_threshold', 0)}"
