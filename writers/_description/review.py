"""Holding a description against its model, and putting its text files in the safe form."""

from collections.abc import Callable, Mapping
from functools import partial

from writer_utils._container.model_file import ModelFile
from writer_utils._errors import Error, plural
from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.tensors import TensorInfo
from writers._description import parts
from writers._description.layouts import Shapes, image_layout
from writers._text.calibration import fit_calibration, read_calibration
from writers._text.labels import count_advice, fit_labels
from writers._text.lines import UserFile, joined
from writers._text.vocabulary import regex_vocabulary, wordpiece_vocabulary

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
            for options in parts.units(entry, "NormalizationOptions"):
                self._normalization(tensor, options.get("mean", []), options.get("std", []))
        for kind, convert in _VOCABULARIES.items():
            for options in parts.tokenizers(metadata, kind):
                self._convert(
                    options.get("vocab_file", []), partial(convert, mismatch=self.mismatches.append)
                )
        for position, entry in enumerate(parts.entries(metadata, "output")[: len(graph.outputs)]):
            classes = shapes.class_count(graph, position) if fits else None
            owner = f"the output {graph.outputs[position]} of {model.noun}"
            labels = parts.files(entry, parts.AXIS_LABELS, parts.VALUE_LABELS)
            self._convert(labels, partial(self._labels, classes=classes, owner=owner))
            calibrations = parts.files(entry, parts.CALIBRATION)
            self._convert(calibrations, partial(self._calibration, classes=classes, owner=owner))

    def _convert(self, entries: list[Json], convert: Callable[[UserFile], bytes]) -> None:
        for name in (entry.get("name", "") for entry in entries):
            if name in self._given:
                try:
                    self.files[name] = convert(self._given[name])
                except Error as error:  # The file can still be packed as it is.
                    self.mismatches.append(str(error))

    def _normalization(self, tensor: TensorInfo, mean: list[float], std: list[float]) -> None:
        layout = image_layout(tensor)
        if layout and {len(mean), len(std)} - {1, layout.channels}:
            self.mismatches.append(
                f"The mean has {plural(len(mean), 'value')} and the std {len(std)}, but the input "
                f"{tensor} has {plural(layout.channels, 'channel')}. Give one value for all "
                "channels, or one for each."
            )
        if 0 in std:
            self.mismatches.append(
                "The std is 0, and pixels are divided by it. Give the std that the model was "
                "trained with, or 1 to leave pixels unscaled."
            )

    def _labels(self, file: UserFile, classes: int | None, owner: str) -> bytes:
        labels = fit_labels(file.lines(), classes)
        if not labels:
            self.mismatches.append(f"{file.name} is empty. Write one label on each line.")
        elif classes is not None and len(labels) != classes:
            advice = count_advice(labels, classes, add="add a first line", drop="delete that line")
            self.mismatches.append(
                f"{file.name} has {plural(len(labels), 'label')}, but {owner} has "
                f"{plural(classes, 'class')}. {advice}"
            )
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
