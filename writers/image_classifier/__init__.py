"""Models that give an image a score for each class."""

import writer_utils
from writers import metadata_info, metadata_writer
from writers.image_classifier._writer import (
    INPUT_DESCRIPTION,
    INPUT_NAME,
    MODEL_DESCRIPTION,
    OUTPUT_DESCRIPTION,
    OUTPUT_NAME,
    MetadataWriter,
)

__all__ = [
    "INPUT_DESCRIPTION",
    "INPUT_NAME",
    "MODEL_DESCRIPTION",
    "OUTPUT_DESCRIPTION",
    "OUTPUT_NAME",
    "MetadataWriter",
    "metadata_info",
    "metadata_writer",
    "writer_utils",
]
