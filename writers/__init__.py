"""Writes metadata into .tflite models, so that MediaPipe, the Task Library and ML Kit run them."""

import sys

import writer_utils
from writer_utils import Error, MetadataWarning
from writers import (
    audio_classifier,
    bert_nl_classifier,
    image_classifier,
    image_segmenter,
    metadata,
    metadata_info,
    metadata_schema_py_generated,
    metadata_writer,
    nl_classifier,
    object_detector,
    schema_py_generated,
)
from writers._alias import install_as_tflite_support

__all__ = [
    "Error",
    "MetadataWarning",
    "audio_classifier",
    "bert_nl_classifier",
    "image_classifier",
    "image_segmenter",
    "install_as_tflite_support",
    "metadata",
    "metadata_info",
    "metadata_schema_py_generated",
    "metadata_writer",
    "nl_classifier",
    "object_detector",
    "schema_py_generated",
    "writer_utils",
]

# Lets `from writers.writer_utils import load_file` work, as it did under the old package's name.
sys.modules["writers.writer_utils"] = writer_utils
