"""What MediaPipe applies to a segmenter's scores: its SEGMENTER_METADATA."""

from writer_utils._flatbuffer.decoder import Json
from writer_utils._flatbuffer.encoder import encode
from writer_utils._metadata import decode_custom
from writer_utils._schemas import SEGMENTER
from writers._description import parts

ACTIVATIONS = "none", "sigmoid", "softmax"
_NAME = "SEGMENTER_METADATA"


def stored_activation(metadata: Json) -> str:
    data = parts.custom(metadata, _NAME)
    options = {} if data is None else decode_custom(SEGMENTER, data, f"The model's {_NAME}")
    return str(options.get("activation", "none")).lower()


def store_activation(metadata: Json, activation: str) -> None:
    options = {"activation": activation.upper(), "min_parser_version": "1.0.0"}
    parts.set_custom(metadata, _NAME, encode(SEGMENTER, options))
