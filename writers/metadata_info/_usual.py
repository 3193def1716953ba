"""The descriptions that several tasks give when the caller has none."""

from collections.abc import Iterable

from writer_utils._model.tensors import TensorInfo
from writer_utils._source import StrPath
from writers.metadata_info._files import ScoreCalibrationMd, label_files
from writers.metadata_info._tensors import (
    ClassificationTensorMd,
    InputImageTensorMd,
    InputTextTensorMd,
)
from writers.metadata_info._tokenizers import RegexTokenizerMd

TEXT_CLASSIFIER_DESCRIPTION = "Scores a text against a fixed set of classes."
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


def _type(tensors: list[TensorInfo] | None) -> int | None:
    return tensors[0].type if tensors else None
