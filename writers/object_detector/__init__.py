"""Models that find boxes in an image, each with a class and a score."""

import writer_utils
from writers import metadata_info, metadata_writer
from writers.object_detector._writer import MetadataWriter

__all__ = ["MetadataWriter", "metadata_info", "metadata_writer", "writer_utils"]
