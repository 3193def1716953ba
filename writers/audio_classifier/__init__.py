"""Models that give a stretch of sound a score for each class."""

import writer_utils
from writers import metadata_info, metadata_writer
from writers.audio_classifier._writer import MetadataWriter

__all__ = ["MetadataWriter", "metadata_info", "metadata_writer", "writer_utils"]
