"""Text classifiers with one input: token ids from a regex tokenizer, or a string."""

import writer_utils
from writers import metadata_info, metadata_writer
from writers.nl_classifier._writer import MetadataWriter

__all__ = ["MetadataWriter", "metadata_info", "metadata_writer", "writer_utils"]
