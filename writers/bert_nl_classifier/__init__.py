"""Text classifiers with BERT's inputs and a WordPiece or SentencePiece tokenizer."""

import writer_utils
from writers import metadata_info, metadata_writer
from writers.bert_nl_classifier._writer import MetadataWriter

__all__ = ["MetadataWriter", "metadata_info", "metadata_writer", "writer_utils"]
