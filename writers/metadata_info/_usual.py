"""The descriptions that several tasks give when the caller has none."""

from collections.abc import Iterable

from writer_utils._model.tensors import TensorInfo, unadapted
from writer_utils._source import StrPath
from writers.metadata_info._files import ScoreCalibrationMd, label_files
from writers.metadata_info._tensors import (
    ClassificationTensorMd,
    InputImageTensorMd,
    InputTextTensorMd,
    TensorMd,
)
from writers.metadata_info._tokenizers import RegexTokenizerMd

TEXT_CLASSIFIER_DESCRIPTION = "Scores a text against a fixed set of classes."
EMBEDDING_DESCRIPTION = "A vector that lies close to those of similar inputs."
IMAGE_NAME = "image"
IMAGE_DESCRIPTION = "The image, resized to fit this tensor."
SCORES_NAME = "probability"  # The Task Library's BERT classifier crashes on any other.
SCORES_DESCRIPTION = "A score for each class."


def image_md(
    inputs: list[TensorInfo] | None = None,
    mean: Iterable[float] | None = None,
    std: Iterable[float] | None = None,
) -> InputImageTensorMd:
    return InputImageTensorMd(IMAGE_NAME, IMAGE_DESCRIPTION, mean, std, tensor_type=_type(inputs))


def text_md(tokenizer: RegexTokenizerMd | None = None) -> InputTextTensorMd:
    return InputTextTensorMd("input_text", "The text, or the ids of its tokens.", tokenizer)


def scores_md(
    outputs: list[TensorInfo] | None = None,
    label_paths: Iterable[StrPath] | None = None,
    calibration: ScoreCalibrationMd | None = None,
) -> ClassificationTensorMd:
    labels = label_files(label_paths)
    return ClassificationTensorMd(
        SCORES_NAME, SCORES_DESCRIPTION, labels, _type(outputs), calibration
    )


def heads_md(outputs: list[TensorInfo]) -> list[ClassificationTensorMd]:
    names = _head_names(outputs, SCORES_NAME)
    return [
        ClassificationTensorMd(name, SCORES_DESCRIPTION, tensor_type=tensor.type)
        for name, tensor in zip(names, outputs, strict=True)
    ]


def embeddings_md(outputs: list[TensorInfo]) -> list[TensorMd]:
    return [TensorMd(name, EMBEDDING_DESCRIPTION) for name in _head_names(outputs, "embedding")]


def _head_names(outputs: list[TensorInfo], single: str) -> list[str]:
    names = [tensor.signature_key or unadapted(tensor.name) for tensor in outputs]
    if len(names) == 1:
        return [single]
    return names if all(names) else [f"{single}_{position}" for position in range(len(names))]


def _type(tensors: list[TensorInfo] | None) -> int | None:
    return tensors[0].type if tensors else None
