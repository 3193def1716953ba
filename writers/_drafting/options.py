"""The keywords of `writers.write`, as callers spell them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

from writer_utils._source import BytesOrPath, StrPath

# A file, its bytes, or what it would hold.
Content: TypeAlias = BytesOrPath | Sequence[Any] | Mapping[Any, Any]
Numbers: TypeAlias = float | str | Iterable[float]


class WriteOptions(TypedDict, total=False):
    """Each is an option of `tflite-metadata write`, and `None` leaves it out."""

    task: str | None
    labels: Content | None
    locale_labels: Mapping[str, Content] | None
    background: str | None
    mean: Numbers | None
    std: Numbers | None
    normalize: str | None
    config: Content | None
    vocab: Content | None
    sentencepiece: BytesOrPath | None
    delimiter_pattern: str | None
    sample_rate: int | None
    channels: int | None
    calibration: Content | None
    score_transform: str | None
    default_score: float | None
    score_threshold: float | None
    activation: str | None
    anchors: Content | None
    box_scales: Numbers | None
    box_sizes: str | None
    roles: Mapping[str, str | int] | None
    name: str | None
    version: str | None
    description: str | None
    author: str | None
    license: str | None
    files: Iterable[StrPath] | Mapping[str, BytesOrPath] | None
    custom_metadata: Mapping[str, BytesOrPath] | None
    adapt: bool | None
    size: Numbers | None
    signature: str | None
    yolo_head: str | None
    coordinates: str | None
    iou_threshold: float | None
    max_boxes: int | None
