"""Writes metadata into .tflite models, so that MediaPipe, the Task Library and ML Kit run them."""

import sys

import writer_utils
from writer_utils import Error, MetadataWarning
from writers import (
    audio_classifier,
    bert_nl_classifier,
    bert_question_answerer,
    image_classifier,
    image_embedder,
    image_segmenter,
    metadata,
    metadata_info,
    metadata_schema_py_generated,
    metadata_writer,
    nl_classifier,
    object_detector,
    schema_py_generated,
    text_embedder,
)
from writers._alias import install_as_tflite_support
from writers._checking.rules import Finding
from writers._inference.results import Prediction
from writers._verbs.bundle import bundle
from writers._verbs.card import card
from writers._verbs.check import check
from writers._verbs.codegen import codegen
from writers._verbs.copy import copy
from writers._verbs.delivery import Written
from writers._verbs.folder import apply, extract
from writers._verbs.predict import predict
from writers._verbs.read import ModelInfo, read
from writers._verbs.show import show
from writers._verbs.strip import strip
from writers._verbs.suggest import Suggestion, suggest_normalization
from writers._verbs.write import write

__all__ = [
    "Error",
    "Finding",
    "MetadataWarning",
    "ModelInfo",
    "Prediction",
    "Suggestion",
    "Written",
    "apply",
    "audio_classifier",
    "bert_nl_classifier",
    "bert_question_answerer",
    "bundle",
    "card",
    "check",
    "codegen",
    "copy",
    "extract",
    "image_classifier",
    "image_embedder",
    "image_segmenter",
    "install_as_tflite_support",
    "metadata",
    "metadata_info",
    "metadata_schema_py_generated",
    "metadata_writer",
    "nl_classifier",
    "object_detector",
    "predict",
    "read",
    "schema_py_generated",
    "show",
    "strip",
    "suggest_normalization",
    "text_embedder",
    "write",
    "writer_utils",
]

# Lets `from writers.writer_utils import load_file` work, as it did under the old package's name.
sys.modules["writers.writer_utils"] = writer_utils
