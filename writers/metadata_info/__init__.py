"""The building blocks of a description. Each `create_metadata()` gives a schema object."""

import writer_utils
from writers.metadata_info._bert import BertInputTensorsMd
from writers.metadata_info._files import AssociatedFileMd, LabelFileMd, ScoreCalibrationMd
from writers.metadata_info._general import GeneralMd
from writers.metadata_info._tensors import (
    CategoryTensorMd,
    ClassificationTensorMd,
    InputAudioTensorMd,
    InputImageTensorMd,
    InputTextTensorMd,
    TensorMd,
)
from writers.metadata_info._tokenizers import (
    BertTokenizerMd,
    RegexTokenizerMd,
    SentencePieceTokenizerMd,
)

__all__ = [
    "AssociatedFileMd",
    "BertInputTensorsMd",
    "BertTokenizerMd",
    "CategoryTensorMd",
    "ClassificationTensorMd",
    "GeneralMd",
    "InputAudioTensorMd",
    "InputImageTensorMd",
    "InputTextTensorMd",
    "LabelFileMd",
    "RegexTokenizerMd",
    "ScoreCalibrationMd",
    "SentencePieceTokenizerMd",
    "TensorMd",
    "writer_utils",
]
