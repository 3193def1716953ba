"""BERT models that find the answer to a question in a passage."""

import writer_utils
from writers import metadata_info, metadata_writer
from writers.bert_question_answerer._writer import MetadataWriter

__all__ = ["MetadataWriter", "metadata_info", "metadata_writer", "writer_utils"]
