"""Models that turn a text into a vector, for finding similar ones."""

import writer_utils
from writers import metadata_info, metadata_writer
from writers.text_embedder._writer import MetadataWriter

__all__ = ["MetadataWriter", "metadata_info", "metadata_writer", "writer_utils"]
