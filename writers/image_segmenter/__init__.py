"""Models that give each pixel of an image a score for each class."""

import writer_utils
from writers import metadata_info, metadata_writer
from writers.image_segmenter._writer import MetadataWriter

__all__ = ["MetadataWriter", "metadata_info", "metadata_writer", "writer_utils"]
