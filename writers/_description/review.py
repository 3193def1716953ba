"""Holding a description against its model, and putting its text files in the safe form."""

from collections.abc import Callable, Mapping
from functools import partial

from writer_utils._container.model_file import ModelFile
from writer_utils._errors import Error, plural, warn
from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import Graph
from writer_utils._model.tensors import TensorInfo
from writers._description import parts
from writers._description.layouts import Shapes, image_layout, known_token_count
from writers._description.normalization import UNIT, ZERO_STD, Normalization, length_mismatch
from writers._text.calibration import fit_calibration, read_calibration
from writers._text.labels import count_mismatch, fit_labels
from writers._text.lines import UserFile, joined
from writers._text.patterns import pattern_problem
from writers._text.vocabulary import (
    id_count,
    regex_vocabulary,
    sentencepiece_model,
    wordpiece_vocabulary,
)

_VOCABULARIES = {
    "BertTokenizerOptions": wordpiece_vocabulary,
    "RegexTokenizerOptions": regex_vocabulary,
}


class Review:
    """
    Attributes:
        mismatches: What disagrees with the model, each with its fix. The drop-in API warns of
            these, and the verbs refuse them.
        files: What to pack, by name.
    """

    def __init__(
        self, model: ModelFile, metadata: Json, given: Mapping[str, UserFile], shapes: Shapes
    ) -> None:
        self.mismatches: list[str] = []
        self.files = {name: file.data for name, file in given.items()}
        self._given = given
        graph = model.graph

        if not (fits := shapes.fit(graph)):
            self.mismatches.append(wrong_task(model, shapes))
        for tensor, entry in zip(graph.inputs, parts.entries(metadata, "input"), strict=False):
            for options in parts.units(entry, UNIT):
                self._normalization(tensor, options.get("mean", []), options.get("std", []))
            self._audio(tensor, (parts.content(entry, "AudioProperties") or {}).get("channels"))
        self._tokenizers(graph, metadata)
        counts = [shapes.class_count(graph, p) if fits else None for p in range(len(graph.outputs))]
        outputs = zip(graph.outputs, parts.entries(metadata, "output"), counts, strict=False)
        for tensor, entry, classes in outputs:
            owner = f"the output {tensor} of {model.noun}"
            labels = partial(self._labels, classes=classes, owner=owner, counts=counts)
            self._convert(parts.files(entry, *parts.LABELS), labels)
            calibration = partial(self._calibration, classes=classes, owner=owner)
            self._convert(parts.files(entry, parts.CALIBRATION), calibration)

    def _tokenizers(self, graph: Graph, metadata: Json) -> None:
        for kind, convert in _VOCABULARIES.items():
            for options in parts.tokenizers(metadata, kind):
                entries = options.get("vocab_file", [])
                self._convert(entries, partial(convert, mismatch=self.mismatches.append))
                for name in (e["name"] for e in entries if e.get("name") in self._given):
                    self._size(
                        graph, name, id_count(self.files[name], kind == "RegexTokenizerOptions")
                    )
                if problem := pattern_problem(pattern := options.get("delim_regex_pattern", "")):
                    self.mismatches.append(
                        f"Runtimes cannot compile the delimiter pattern {pattern!r:.80}, since "
                        f"{problem}. They would take each text for one word. Use RE2's syntax."
                    )
        for options in parts.tokenizers(metadata, "SentencePieceTokenizerOptions"):
            self._convert(options.get("sentencePiece_model", []), sentencepiece_model)

    def _size(self, graph: Graph, name: str, ids: int) -> None:
        if (rows := known_token_count(graph)) and ids > rows:
            self.mismatches.append(
                f"{self._given[name].name} has ids for {ids:,} tokens, but the model knows only "
                f"{rows:,} and fails on the rest. Give the vocabulary that it was trained with."
            )

    def _audio(self, tensor: TensorInfo, channels: int | None) -> None:
        if channels and (size := tensor.shape.num_elements) > 0 and size % channels:
            self.mismatches.append(
                f"The input {tensor} holds {size:,} values, which {channels:,} channels cannot "
                "share evenly. Correct the number of channels."
            )

    def _convert(self, entries: list[Json], convert: Callable[[UserFile], bytes]) -> None:
        for name in (entry.get("name", "") for entry in entries):
            if name in self._given:
                try:
                    self.files[name] = convert(self._given[name])
                except Error as error:  # The file can still be packed as it is.
                    self.mismatches.append(str(error))

    def _normalization(self, tensor: TensorInfo, mean: list[float], std: list[float]) -> None:
        layout = image_layout(tensor)
        if layout and (mismatch := length_mismatch(mean, std, tensor, layout.channels)):
            self.mismatches.append(mismatch)
        if (
            mean
            and std
            and 0 not in std
            and (given := Normalization(tuple(mean), tuple(std))).looks_unscaled
        ):
            warn(
                f"The {given} look like values for pixels on the 0-1 scale, but they are applied "
                f"to 0-255. If so, give the {given.scaled}."
            )
        if 0 in std:
            self.mismatches.append(ZERO_STD)

    def _labels(
        self, file: UserFile, classes: int | None, owner: str, counts: list[int | None]
    ) -> bytes:
        labels = fit_labels(file.lines(), classes)
        if classes and len(labels) != classes and len(labels) in counts:
            self.mismatches.append(
                f"{file.name} has {plural(len(labels), 'label')}, which suits another output than "
                f"{owner}. The heads are likely mixed up: give each description a tensor_name."
            )
        elif mismatch := count_mismatch(file, labels, classes, owner):
            self.mismatches.append(mismatch)
        return joined(labels, like=file)

    def _calibration(self, file: UserFile, classes: int | None, owner: str) -> bytes:
        rows = fit_calibration(read_calibration(file), classes)
        if classes is not None and len(rows) != classes:
            self.mismatches.append(
                f"{file.name} has {plural(len(rows), 'row')} of calibration, but {owner} has "
                f"{plural(classes, 'class')}. Give each class a row; a blank one means the "
                "default score."
            )
        return "\n".join(rows).encode()


def wrong_task(model: ModelFile, shapes: Shapes) -> str:
    return (
        f"{model.name} has {model.graph}, but {shapes.expected}. Check that the task is the "
        "right one for this model."
    )
